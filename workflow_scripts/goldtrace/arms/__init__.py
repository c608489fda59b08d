"""What every arm shares: its contract, the snapshot that it sees, and the harness that runs it."""

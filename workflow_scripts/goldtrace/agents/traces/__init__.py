"""What an agent did, step by step, whichever agent it was."""

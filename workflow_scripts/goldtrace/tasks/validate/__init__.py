"""Check candidate tasks against their base snapshots and split them."""

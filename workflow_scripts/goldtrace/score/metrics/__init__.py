"""Per-task metrics. Each module here has a `measure` function and is found by the scorer."""

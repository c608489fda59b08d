"""What goldtrace knows of each test runner, one file a runner."""

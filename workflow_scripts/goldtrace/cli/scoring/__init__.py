"""The parts of `goldtrace score`."""

"""The presets of test runners, one module each."""

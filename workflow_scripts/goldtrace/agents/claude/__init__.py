"""Claude Code's hooks and plugin, for benchmark runs and for a user's own work."""

"""Tasks from pull requests, issues and review comments."""

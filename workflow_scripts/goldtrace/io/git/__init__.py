"""Read-only access to git repositories through batch processes."""

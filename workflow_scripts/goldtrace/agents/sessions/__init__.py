"""A user's own sessions with an agent, turned into tasks and traces."""

"""How jobs are started: the fork server, and a study's commands."""

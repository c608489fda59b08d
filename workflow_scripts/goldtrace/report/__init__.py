"""The report: sections computed from a run's tables, and their four forms. Start with blocks.py."""

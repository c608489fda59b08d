"""Paid runs, on code or on documents: each is paid for once, and all keep to a cap."""

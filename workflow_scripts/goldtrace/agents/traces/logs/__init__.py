"""One reader for each agent's log.

Each module has `recognises(records)`, `read(records)` and `unread(records)`. The last gives the kind of each
event that `read` passes over and that is not known to be harmless.
"""

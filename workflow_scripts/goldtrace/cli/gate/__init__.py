"""One version of an arm against another: `goldtrace gate`."""

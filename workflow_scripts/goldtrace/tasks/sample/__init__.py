"""A synthetic, model-written git history, so that a first run needs no network."""

"""From a user's config to the checked, pinned plan that the Snakefile wires up."""

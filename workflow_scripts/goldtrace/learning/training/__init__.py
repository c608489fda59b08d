"""Training of the learned ranker: examples from tasks, and models from examples."""

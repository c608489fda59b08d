"""The parts of the `hybrid` ranker: retrievers, their fusion, priors and diversity."""

"""The learned ranker's signals. Each file adds one group of them to a query's `Features`."""

"""One module per grammar: its query, and how to read the nodes that the query captures."""

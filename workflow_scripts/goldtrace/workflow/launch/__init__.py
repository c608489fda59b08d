"""Starting jobs quickly: the fork server, and savings at start-up."""

"""Folders of documents, and the suites of questions about them."""

"""A run as numbers alone: tables, figures and a page that hold nothing of the code or the documents."""

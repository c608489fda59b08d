"""Built-in agents on documents. Each module here is one, named after its file."""

"""Built-in agents on code. Each module here is one, named after its file."""

"""Input and output: files, Parquet tables, git, and the readers of text, CSV, JSON, YAML and diffs."""

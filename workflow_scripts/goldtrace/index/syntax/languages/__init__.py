"""One module per language, which declares it in `LANGUAGES`. See `index.languages.Language`."""

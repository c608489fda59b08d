"""Task files and run files in other tools' layouts."""

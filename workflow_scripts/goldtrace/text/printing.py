"""Text that cannot steer a terminal."""


def printable(text: str) -> str:
    """On one line, with a space for each control or invisible character."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)

"""Tasks: mining, importing, validating and freezing them."""

"""Treatment rules: finding one, and measuring its value."""

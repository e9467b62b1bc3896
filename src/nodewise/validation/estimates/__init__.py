"""How far to trust the answers, from those on held-out labels."""

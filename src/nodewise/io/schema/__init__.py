"""How tables hang together: which one is predicted, their keys, and when their rows happened."""

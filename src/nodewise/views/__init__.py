"""What follows from a network without its labels. Each view is computed once per network."""

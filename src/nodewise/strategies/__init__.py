"""Ways to choose the nodes to label."""

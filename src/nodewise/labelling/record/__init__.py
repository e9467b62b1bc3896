"""What has been decided so far: the classes, and each node's label."""

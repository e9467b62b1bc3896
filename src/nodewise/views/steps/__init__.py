"""Work on blocks as plain data, which any network can run and a file can hold."""

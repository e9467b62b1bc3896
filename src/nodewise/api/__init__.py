"""The public functions: they resolve names and connect the layers."""

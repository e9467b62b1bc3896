"""Files and other libraries' objects to graphs as they were written."""

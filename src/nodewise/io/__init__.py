"""Files and other libraries' objects to networks; result tables to files."""

"""Sources of several tables: folders, workbooks, dicts of frames and SQL databases."""

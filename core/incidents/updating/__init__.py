"""A later file among the rows that a dataset holds."""

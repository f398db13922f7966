"""Imported incidents, their versions and selections of them."""

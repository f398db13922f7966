"""What each column of that table holds."""

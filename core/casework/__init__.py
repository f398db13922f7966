"""What is stored: datasets, runs, series, views and accounts."""

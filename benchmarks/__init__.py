"""Speed and accuracy measurements. `make bench` prints them as one table."""

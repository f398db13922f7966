"""What no row can say of itself, and so is judged on a whole dataset."""

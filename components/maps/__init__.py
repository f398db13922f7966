"""Maps: the base map that every page uses, and what is drawn on it."""

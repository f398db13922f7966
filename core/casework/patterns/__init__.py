"""Searches, the candidates that they find, and what analysts decide about them."""

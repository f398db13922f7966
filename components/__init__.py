"""Reusable pieces of screen, and the server that carries them."""

"""Projection, map layers, streets and population."""

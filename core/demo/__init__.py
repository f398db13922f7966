"""The fictional city."""

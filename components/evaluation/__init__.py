"""The panels of the evaluation page."""

"""The engines applied to what is stored."""

"""Bulletins, briefings and exports."""

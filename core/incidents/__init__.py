"""From a police export to a validated incident table."""

"""Every method scored on known or planted series."""

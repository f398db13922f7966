"""Series on the screen."""

"""Case studies: the list, one study, and its editor."""

"""When crimes happen: a series' tempo and peak hours, trends, and the date that the data runs to."""

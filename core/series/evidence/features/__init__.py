"""The kinds of evidence, each a likelihood ratio of series against background."""

"""The evidence method: series as the best explanation of the data against the local background."""

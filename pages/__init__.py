"""One page a module: layout and callbacks, no mathematics."""

"""Long work, queued in the database and run in a process of its own."""

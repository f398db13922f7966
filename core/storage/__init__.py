"""The workspace: its database, formats and migrations, cache and backups."""

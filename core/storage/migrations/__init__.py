"""Alembic migrations, numbered by the format version that each one produces."""

"""Run by Alembic, inside the transaction that `database.upgrade` was given."""

from alembic import context

from core.storage.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, transactional_ddl=True)
context.run_migrations()

"""Alembic migrations, numbered by the format version that each one produces."""

import sqlalchemy as sa
from alembic import op

_KINDS = {"": sa.Text, "int": sa.Integer, "time": sa.DateTime, "flag": sa.Boolean, "blob": sa.LargeBinary}
_PARENTS = {"dataset_id": "datasets", "series_id": "series", "upload_id": "uploads", "user_id": "users"}


def create_table(table: str, columns: str, *, unique: str = "", indexed: str = "") -> None:
    """Columns are text unless written name:kind, and may be null if they end in "?". Commas part `unique` groups."""
    items: list[sa.schema.SchemaItem] = []
    for column in f"id created_at:time body {columns}".split():
        name, _, kind = column.removesuffix("?").partition(":")
        parent = [sa.ForeignKey(f"{_PARENTS[name]}.id", ondelete="CASCADE")] if name in _PARENTS else []
        nullable, index = column.endswith("?"), bool(parent) or name in indexed.split()
        items.append(sa.Column(name, _KINDS[kind], *parent, primary_key=name == "id", nullable=nullable, index=index))
    op.create_table(table, *items, *(sa.UniqueConstraint(*group.split()) for group in unique.split(",") if group))

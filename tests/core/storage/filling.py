"""Rows for tests of the store itself, which care nothing for what the rows mean."""

import sqlalchemy as sa

from core.storage import schema


def add_dataset(workspace):
    with workspace.transaction() as db:
        return db.execute(schema.datasets.insert().values(name="Town")).inserted_primary_key.id


def fill(workspace):
    """One row in every table, with every column set. Returns the dataset's id."""
    samples = {
        schema.Text: "Größe 名",
        schema.Json: {"list": [1, 2.5, None, "\n"]},
        schema.Moment: schema.now(),
        sa.Integer: 7,
        sa.Boolean: True,
        sa.LargeBinary: bytes(range(256)),
    }
    with workspace.transaction() as db:
        for table in schema.metadata.sorted_tables:
            row = {column.name: samples[type(column.type)] for column in table.columns}
            row |= {key.parent.name: key.column.table.name for key in table.foreign_keys}
            db.execute(table.insert().values(row | {"id": table.name}))
    return "datasets"


def row_counts(workspace):
    with workspace.reading() as db:
        tables = schema.metadata.tables
        return {name: db.scalar(sa.select(sa.func.count()).select_from(table)) for name, table in tables.items()}

"""A dataset keeps any number of files of known series."""

import json
import re

from alembic import op
from sqlalchemy import text

from core.storage.migrations import create_table

revision = "2"
down_revision = "1"


def upgrade() -> None:
    create_table("known_series_files", "dataset_id name created_by")
    db = op.get_bind()
    insert = text(
        "INSERT INTO known_series_files (id, created_at, body, dataset_id, name, created_by) "
        "SELECT id, created_at, :body, dataset_id, 'File of offenders', '' FROM documents WHERE id = :id"
    )
    for row_id, body in db.execute(text("SELECT id, body FROM documents WHERE name = 'offender links'")).all():
        # S1, S2 and so on may have stood for offenders, so a later file's series of that name is no relation.
        links = [
            (crime, ("offender:" if re.fullmatch(r"S[1-9]\d*", name) else "series:") + name.casefold(), name)
            for crime, name in json.loads(body).items()
        ]
        db.execute(insert, {"id": row_id, "body": json.dumps(links)})
    op.execute("DELETE FROM documents WHERE name = 'offender links'")
    op.execute("DELETE FROM jobs")  # They name code that has moved.
    db.execute(text("UPDATE runs SET body = :body"), {"body": json.dumps({"engine": "", "files": [], "taught": ""})})

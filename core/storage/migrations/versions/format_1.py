"""The first tables."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, Text, UniqueConstraint
from sqlalchemy.types import TypeEngine

revision = "1"
down_revision = None

_PARENTS = {"dataset_id": "datasets", "series_id": "series", "upload_id": "uploads", "user_id": "users"}


def _create(
    table: str, /, *, optional: str = "", unique: str = "", indexed: str = "", **kinds: type[TypeEngine]
) -> None:
    """`optional` and `indexed` list columns; `unique` lists groups of them, parted by commas."""
    columns: list[Column] = [
        Column(
            name,
            kind,
            *([ForeignKey(f"{_PARENTS[name]}.id", ondelete="CASCADE")] if name in _PARENTS else []),
            primary_key=name == "id",
            nullable=name in optional.split(),
            index=name in _PARENTS or name in indexed.split(),
        )
        for name, kind in ({"id": Text, "created_at": DateTime, "body": Text} | kinds).items()
    ]
    op.create_table(table, *columns, *(UniqueConstraint(*group.split()) for group in unique.split(",") if group))


def upgrade() -> None:
    _create("settings", name=Text, unique="name")
    _create("datasets", name=Text, created_by=Text, updated_at=DateTime)
    _create(
        "dataset_versions",
        dataset_id=Text,
        number=Integer,
        created_by=Text,
        incidents=LargeBinary,
        rejected=LargeBinary,
        optional="rejected",
        unique="dataset_id number",
    )
    _create("documents", dataset_id=Text, name=Text, unique="dataset_id name")
    _create("column_presets", header_key=Text, unique="header_key")
    _create(
        "layers", dataset_id=Text, kind=Text, name=Text, created_by=Text, content=LargeBinary, optional="dataset_id"
    )
    _create("selections", dataset_id=Text, created_by=Text, optional="dataset_id")
    _create(
        "runs",
        dataset_id=Text,
        version=Integer,
        request_key=Text,
        created_by=Text,
        candidates=Text,
        indexed="request_key",
    )
    _create(
        "series",
        dataset_id=Text,
        number=Integer,
        name=Text,
        status=Text,
        revision=Integer,
        created_by=Text,
        updated_at=DateTime,
        unique="number",
    )
    _create(
        "series_events",
        dataset_id=Text,
        series_id=Text,
        sequence=Integer,
        action=Text,
        created_by=Text,
        optional="series_id",
    )
    _create("dismissals", dataset_id=Text, key=Text, created_by=Text)
    _create(
        "views",
        dataset_id=Text,
        title=Text,
        created_by=Text,
        expires_at=DateTime,
        revoked=Boolean,
        snapshot=LargeBinary,
        optional="dataset_id expires_at",
    )
    _create(
        "studies",
        dataset_id=Text,
        title=Text,
        revision=Integer,
        created_by=Text,
        updated_at=DateTime,
        optional="dataset_id",
    )
    _create("uploads", filename=Text, created_by=Text)
    _create("upload_parts", upload_id=Text, number=Integer, content=LargeBinary)
    _create(
        "users",
        name=Text,
        role=Text,
        password_hash=Text,
        provider_subject=Text,
        disabled=Boolean,
        failed_attempts=Integer,
        locked_until=DateTime,
        optional="password_hash provider_subject locked_until",
        unique="name,provider_subject",
    )
    _create("sessions", user_id=Text, seen_at=DateTime)
    _create("audit", user_name=Text, action=Text, address=Text, details=Text, indexed="created_at")
    _create(
        "jobs",
        dataset_id=Text,
        work=Text,
        status=Text,
        created_by=Text,
        heartbeat_at=DateTime,
        outcome=Text,
        optional="dataset_id heartbeat_at outcome",
        indexed="status",
    )

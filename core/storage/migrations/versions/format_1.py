"""The first tables."""

from core.storage.migrations import create_table

revision = "1"
down_revision = None


def upgrade() -> None:
    create_table("settings", "name", unique="name")
    create_table("datasets", "name created_by updated_at:time")
    version = "dataset_id number:int created_by incidents:blob rejected:blob?"
    create_table("dataset_versions", version, unique="dataset_id number")
    create_table("documents", "dataset_id name", unique="dataset_id name")
    create_table("column_presets", "header_key", unique="header_key")
    create_table("layers", "dataset_id? kind name created_by content:blob")
    create_table("selections", "dataset_id? created_by")
    create_table("runs", "dataset_id version:int request_key created_by candidates", indexed="request_key")
    create_table("series", "dataset_id number:int name status revision:int created_by updated_at:time", unique="number")
    create_table("series_events", "dataset_id series_id? sequence:int action created_by")
    create_table("dismissals", "dataset_id key created_by")
    create_table("views", "dataset_id? title created_by expires_at:time? revoked:flag snapshot:blob")
    create_table("studies", "dataset_id? title revision:int created_by updated_at:time")
    create_table("uploads", "filename created_by")
    create_table("upload_parts", "upload_id number:int content:blob")
    user = "name role password_hash? provider_subject? disabled:flag failed_attempts:int locked_until:time?"
    create_table("users", user, unique="name,provider_subject")
    create_table("sessions", "user_id seen_at:time")
    create_table("audit", "user_name action address details", indexed="created_at")
    create_table("jobs", "dataset_id? work status created_by heartbeat_at:time? outcome?", indexed="status")

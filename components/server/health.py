"""The endpoint that a load balancer or monitor polls. It is public, so it says only what is up."""

import flask
import sqlalchemy as sa

from components.server.access import Role, route
from core.jobs import jobs
from core.jobs.workers import worker_answers
from core.storage.workspace import current_workspace


@route("/health", role=Role.PUBLIC)
def health() -> tuple[flask.Response, int]:
    """200 when the store answers and a job would find a runner; otherwise 503."""
    workspace = current_workspace()
    try:
        statuses = [job.status for job in jobs.active_jobs(workspace)]
        store_ok = True
    except sa.exc.SQLAlchemyError:
        statuses, store_ok = [], False
    queue_ok = worker_answers(workspace)
    report = flask.jsonify(
        ok=store_ok and queue_ok,
        store={"ok": store_ok, "kind": workspace.engine.name},
        queue={"ok": queue_ok, "kind": "celery" if workspace.redis_url else "local"}
        | {status: statuses.count(status) for status in jobs.ACTIVE},
    )
    return report, 200 if store_ok and queue_ok else 503

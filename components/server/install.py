"""Puts the guards, sign-in, error handling and health check around the Dash app."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import dash
import flask
import sqlalchemy as sa
from flask import request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from components.server import deployment, guard, headers, sign_in
from components.server.access import Role, route, routes
from core.errors import InputError
from core.jobs import jobs
from core.jobs.workers import worker_answers
from core.progress import in_web_request
from core.storage import faults
from core.storage.workspace import current_workspace


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: flask.Flask) -> bool:
        return headers.is_encrypted()


def install(app: dash.Dash) -> None:
    """Call once every page has been imported."""
    server: Any = app.server
    server.config.update(SESSION_COOKIE_NAME="throughline", SESSION_COOKIE_SAMESITE="Lax")
    server.session_interface = _Cookies()
    server.register_blueprint(routes)
    server.before_request(partial(guard.check_request, app))
    server.after_request(partial(headers.add_headers, app))
    server.register_error_handler(HTTPException, _refusal)
    server.register_error_handler(Exception, _failure)
    server.wsgi_app = partial(_with_workspace, server, server.wsgi_app)
    if proxies := deployment.trusted_proxies():
        server.wsgi_app = ProxyFix(server.wsgi_app, x_for=proxies, x_proto=0)


def _with_workspace(server: flask.Flask, wsgi_app: Any, environ: dict, start_response: Any) -> Iterable[bytes]:
    """The workspace opens on first use, so that importing the app touches no disk."""
    try:
        server.secret_key = current_workspace().secret
    except Exception as error:
        return _sentence(faults.report(error), 503)(environ, start_response)
    token = in_web_request.set(True)
    try:
        return wsgi_app(environ, start_response)
    finally:
        in_web_request.reset(token)


def _refusal(error: HTTPException) -> Any:
    if error.code == 401 and request.method == "GET" and "text/html" in request.accept_mimetypes.values():
        return flask.redirect(f"{sign_in.PATH}?{urlencode({'next': request.full_path.rstrip('?')})}")
    if error.code == 413:
        return _sentence("This is more than the server accepts in one request; send something smaller.", 413)
    return _sentence(error.description or error.name, error.code or 500)


def _failure(error: Exception) -> flask.Response:
    status = 400 if isinstance(error, InputError) else 503 if faults.explain(error) else 500
    return _sentence(faults.report(error), status)


def _sentence(words: str, status: int) -> flask.Response:
    return flask.Response(words, status, mimetype="text/plain")


@route("/health", role=Role.PUBLIC)
def health() -> tuple[flask.Response, int]:
    """200 when the store answers and a job would find a runner, else 503. Being public, it says only what is up."""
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

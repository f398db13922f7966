"""A file chooser that streams to the server. `dcc.Upload` would hold the file in the page and again in a callback."""

from typing import Any
from urllib.parse import unquote

import flask
from dash import dcc, html
from dash.development.base_component import Component

from components.markup import markup
from components.server.access import Role, current_user, read_only, route
from core.limits import FILE_MB
from core.storage.uploads import stage_upload
from core.storage.workspace import current_workspace


def upload_box(store_id: str, label: str, hint: str = "") -> Component:
    """A button, or with a `hint` a drop zone. The store receives `{"id": ..., "name": ...}` for each upload."""
    limit = {"most_bytes": FILE_MB.most * 10**6, "too_large": str(FILE_MB.refusal())}
    box = markup("upload.html", store_id=store_id, label=label, hint=hint, disabled=read_only(), **limit)
    return html.Div([box, dcc.Store(store_id)])


@route("/data/upload", role=Role.ANALYST, methods=("POST",), writes=True)
def receive_upload() -> dict[str, Any]:
    """The body is the file. Its name comes in a header, which keeps it out of logs."""
    request = flask.request
    FILE_MB.check((request.content_length or 0) / 1e6)
    request.max_content_length = FILE_MB.most * 10**6
    name = unquote(request.headers.get("X-File-Name", "file"))
    return {"id": stage_upload(current_workspace(), request.stream, name, current_user().name), "name": name}

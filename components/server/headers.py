"""What the browser is told about each response: where it may load from, and what it may keep."""

import re

import dash
import flask
from flask import request

from components.server import deployment
from core.storage.workspace import current_workspace

_CODE_PATHS = ("/assets/", "/_dash-component-suites/", "/_favicon.ico")
_SOURCE = re.compile(r"https?://(\*\.)?[a-z0-9.-]+(:\d+)?")


def is_encrypted() -> bool:
    """Whether people reach this server over TLS. A forged header could only make their own cookie stricter."""
    if origin := deployment.public_origin():
        return origin.startswith("https:")
    return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def add_headers(app: dash.Dash, response: flask.Response) -> flask.Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    # A tile server may ask who is calling; it learns the origin, never the page.
    response.headers["Referrer-Policy"] = "strict-origin-when-cross-origin"
    response.headers["Content-Security-Policy"] = _policy(app, is_page=response.mimetype == "text/html")
    if is_encrypted():
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    if not request.path.startswith(_CODE_PATHS):
        if response.cache_control.max_age:
            response.cache_control.public = False
            response.cache_control.private = True
        else:
            response.headers["Cache-Control"] = "no-store"
    return response


def _policy(app: dash.Dash, is_page: bool) -> str:
    directives = ["default-src 'self'", "base-uri 'none'", "object-src 'none'", "frame-ancestors 'none'"]
    if is_page:
        directives += [
            " ".join(["script-src 'self'", *app.csp_hashes()]),
            "style-src 'self' 'unsafe-inline'",  # Mantine, Plotly and the grid all write style elements.
            f"img-src 'self' data: blob: {_tile_source()}".strip(),
            "font-src 'self' data:",
            "form-action 'self'",
        ]
    return "; ".join(directives)


def _tile_source() -> str:
    template = current_workspace().setting("tile_url", "")
    origin = deployment.origin_of(template.replace("//{s}.", "//*.")) or ""
    return origin if _SOURCE.fullmatch(origin) else ""

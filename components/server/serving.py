"""Running the web server."""

import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from typing import Any

import waitress

from components.server import deployment, identity_provider
from core.accounts import accounts
from core.errors import InputError
from core.jobs import runner as job_runner
from core.jobs import workers
from core.storage import uploads
from core.storage.workspace import Workspace, current_workspace

THREADS = 8
SWITCH_THREADS_EVERY_S = 0.001
"""A light request gives up the interpreter at each query, then waits this long behind a heavy one."""
MAX_REQUEST_BYTES = 2**30
HELD_IN_MEMORY_BYTES = 2**23
"""Larger requests and responses pass through a temporary file."""

Prepare = Callable[[Workspace], Any]


def decide_sign_in(host: str, required: bool) -> None:
    """Only a server on loopback, of which nothing says that it is shared, goes without sign-in."""
    shared = required or not deployment.is_loopback(host) or os.environ.get(deployment.SIGN_IN_VARIABLE, "off") != "off"
    os.environ[deployment.SIGN_IN_VARIABLE] = "on" if shared else "off"


def serve_demo(host: str, port: int, prepare: Prepare, open_browser: bool) -> None:
    """Serve a new fictional workspace, having forgotten the way to any real one."""
    for variable in ("DATABASE_URL", "REDIS_URL", "THROUGHLINE_OIDC_ISSUER"):
        os.environ.pop(variable, None)

    def prepare_read_only(workspace: Workspace) -> Any:
        app = prepare(workspace)
        workspace.make_read_only()
        return app

    with tempfile.TemporaryDirectory(prefix="throughline-demo-", ignore_cleanup_errors=True) as directory:
        os.environ["THROUGHLINE_WORKSPACE"] = directory
        serve(current_workspace(), host, port, prepare_read_only, open_browser)


def serve(workspace: Workspace, host: str, port: int, prepare: Prepare, open_browser: bool) -> None:
    """Serve until interrupted or terminated."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _check_configuration()
    with _listen(host, port) as listener:
        uploads.discard_stale_uploads(workspace)
        app = prepare(workspace)
        server = waitress.create_server(
            app,
            sockets=[listener],
            threads=THREADS,
            connection_limit=500,
            max_request_body_size=HELD_IN_MEMORY_BYTES if workspace.read_only else MAX_REQUEST_BYTES,
            inbuf_overflow=HELD_IN_MEMORY_BYTES,
            outbuf_overflow=HELD_IN_MEMORY_BYTES,
            clear_untrusted_proxy_headers=False,  # The guard needs to see them.
            ident="Throughline",
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if workspace.redis_url is None:
            from components.server.jobs import work_modules

            job_runner.warm_up(sorted(work_modules))
        address = deployment.public_origin() or _address(host, listener.getsockname()[1])
        print(f"Throughline is at {address} ({_describe(workspace)}). Ctrl+C stops it.", file=sys.stderr, flush=True)
        if open_browser and deployment.is_loopback(host):
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        sys.setswitchinterval(SWITCH_THREADS_EVERY_S)
        server.run()


def _check_configuration() -> None:
    """Refuse a mistyped setting now, not at someone's first request."""
    deployment.public_origin()
    deployment.idle_limit()
    workers.jobs_at_once()
    if identity_provider.is_configured():
        identity_provider.provider_settings()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} on {host} is in use or not allowed; stop what uses it, or choose another with --port."
        ) from error


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def _describe(workspace: Workspace) -> str:
    if workspace.read_only:
        return "read-only demo"
    if deployment.is_desktop():
        return "this machine only"
    if not accounts.list_accounts(workspace):
        return "sign-in required; make the first administrator with: throughline add-user NAME"
    return "sign-in required"

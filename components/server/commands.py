"""The commands that run and look after a server. Each imports what it needs, so that `--help` is instant."""

import argparse
import getpass
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.accounts.roles import ACCOUNT_ROLES, local_user
from core.errors import InputError

if TYPE_CHECKING:
    from core.storage.workspace import Workspace


def add_serve_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on; any but loopback requires sign-in")
    parser.add_argument("--port", type=int, default=8050, help="port to listen on (default: 8050)")
    add_workspace_option(parser)
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--require-sign-in", action="store_true", help="require it on loopback too, behind a proxy")
    parser.add_argument("--demo", action="store_true", help="a public, read-only demo in a temporary workspace")


def add_to(subparsers: Any) -> None:
    """Add every server command but `serve`."""

    def command(name: str, run: Callable[[argparse.Namespace], None], purpose: str) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        add_workspace_option(parser)
        parser.set_defaults(run=run)
        return parser

    backup = command("backup", _back_up, "write the whole workspace to one zip file")
    backup.add_argument("archive", type=Path, metavar="ARCHIVE.zip")
    restore = command("restore", _restore, "load a backup into an empty workspace")
    restore.add_argument("archive", type=Path, metavar="ARCHIVE.zip")
    restore.add_argument("--replace", action="store_true", help="discard what the workspace holds now")
    add_user = command("add-user", _add_user, "make an account, asking for its password or reading it from a pipe")
    add_user.add_argument("name")
    add_user.add_argument("--role", choices=ACCOUNT_ROLES, help="default: administrator for the first, then analyst")
    add_user.add_argument("--no-password", action="store_true", help="it signs in through the identity provider")
    command("reset-password", _reset_password, "give an account a new password and unlock it").add_argument("name")
    command("migrate", _migrate, "bring the database to this version's format")
    command("worker", _work, "run background jobs from the queue at REDIS_URL")


def serve(arguments: argparse.Namespace, prepare: Callable[["Workspace"], Any]) -> None:
    """Serve the WSGI app that `prepare` returns, until stopped."""
    from components.server import serving

    if arguments.demo:
        if arguments.workspace:
            raise InputError("The demo makes its own workspace; leave out --workspace.")
        serving.serve_demo(arguments.host, arguments.port, prepare, not arguments.no_browser)
        return
    serving.decide_sign_in(arguments.host, arguments.require_sign_in)
    serving.serve(workspace_of(arguments), arguments.host, arguments.port, prepare, not arguments.no_browser)


def add_workspace_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="DIR", help="default: THROUGHLINE_WORKSPACE, else your data folder")


def workspace_of(arguments: argparse.Namespace, must_exist: bool = False) -> "Workspace":
    from core.storage.workspace import current_workspace, workspace_exists

    if arguments.workspace:
        os.environ["THROUGHLINE_WORKSPACE"] = arguments.workspace
    if must_exist and not workspace_exists():
        raise InputError("There is no workspace in that folder; check --workspace or THROUGHLINE_WORKSPACE.")
    return current_workspace()


def record(workspace: "Workspace", action: str, **details: Any) -> None:
    from core.accounts import audit

    audit.record(workspace, local_user().name, action, details, "command line")


def _contents(counts: dict[str, int]) -> str:
    return ", ".join(f"{table} {counts[table]}" for table in ("datasets", "series", "views", "studies", "users"))


def _back_up(arguments: argparse.Namespace) -> None:
    from core.storage.backup import back_up

    workspace = workspace_of(arguments, must_exist=True)
    counts = back_up(workspace, arguments.archive)
    record(workspace, "export", what="backup")
    print(f"Wrote {arguments.archive}: {_contents(counts)}.")


def _restore(arguments: argparse.Namespace) -> None:
    from core.storage.backup import restore

    workspace = workspace_of(arguments)
    counts = restore(workspace, arguments.archive, arguments.replace)
    record(workspace, "import", what="backup")
    print(f"Restored {arguments.archive}: {_contents(counts)}.")


def _new_password() -> str:
    """Never from an argument, which other users of the machine could read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass("New password: ")
    if password != getpass.getpass("The same again: "):
        raise InputError("The two passwords differ; run the command again.")
    return password


def _add_user(arguments: argparse.Namespace) -> None:
    from core.accounts import accounts

    workspace = workspace_of(arguments)
    role = ACCOUNT_ROLES[arguments.role or ("analyst" if accounts.list_accounts(workspace) else "administrator")]
    user = accounts.add_account(workspace, arguments.name, role, None if arguments.no_password else _new_password())
    record(workspace, "account", change="added", account=user.name, role=role.label)
    print(f"Added {user.name} as {role.label}.")


def _reset_password(arguments: argparse.Namespace) -> None:
    from core.accounts import accounts

    workspace = workspace_of(arguments, must_exist=True)
    user = accounts.find_account(workspace, arguments.name).user
    accounts.set_password(workspace, user.id, _new_password())
    record(workspace, "account", change="password", account=user.name)
    print(f"Changed the password of {user.name}.")


def _migrate(arguments: argparse.Namespace) -> None:
    from core.storage.schema import FORMAT_VERSION

    workspace_of(arguments)
    print(f"The workspace is in format {FORMAT_VERSION}.")


def _work(arguments: argparse.Namespace) -> None:
    from core.jobs.workers import run_worker

    run_worker(workspace_of(arguments))

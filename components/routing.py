"""Which page an address shows, and how a page keeps its settings in the address."""

import json
import math
import time
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

from dash import Input, clientside_callback, set_props
from dash.development.base_component import Component

from components.server.access import Role
from core.casework.datasets.datasets import Version


@dataclass(frozen=True)
class PageRequest:
    """An address taken apart. A setting that is missing or mistyped reads as its default."""

    query: Mapping[str, str]
    version: Version | None = None
    tail: str = ""

    @property
    def data(self) -> Version:
        """The current dataset's latest version, on a page that `needs_dataset`."""
        assert self.version is not None
        return self.version

    def text(self, name: str, default: str = "") -> str:
        """A setting as it stands."""
        return self.query.get(name, default)

    def number(self, name: str, default: float | None = None) -> float | None:
        """A finite number."""
        try:
            value = float(self.query[name])
        except (KeyError, ValueError):
            return default
        return value if math.isfinite(value) else default

    def choice(self, name: str, default: Any, options: Container[str]) -> Any:
        """One of `options`."""
        return self.query[name] if name in self.query and self.query[name] in options else default

    def flag(self, name: str, default: bool = False) -> bool:
        """A switch."""
        return {"true": True, "false": False}.get(self.text(name), default)


Layout = Callable[[PageRequest], Component]


@dataclass(frozen=True)
class Page:
    """A page and who may open it. A `bare` page has no header."""

    path: str
    title: str
    role: Role
    layout: Layout
    bare: bool
    needs_dataset: bool


PAGES: dict[str, Page] = {}


def page(
    path: str, title: str, role: Role, *, bare: bool = False, needs_dataset: bool = False
) -> Callable[[Layout], Layout]:
    """Register a layout for `path` and the addresses below it."""

    def register(layout: Layout) -> Layout:
        PAGES[path] = Page(path, title, role, layout, bare, needs_dataset)
        return layout

    return register


def link(path: str, **settings: object) -> str:
    """The address of a page with these settings. Empty ones are left out."""
    query = urlencode({name: value for name, value in settings.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def relink(address: Mapping[str, Any], **settings: object) -> str:
    """The address that the page was opened at, with some settings changed. None removes one."""
    return link(address["path"], **dict(parse_qsl(address["search"].lstrip("?"))) | settings)


def navigate(href: str | None = None) -> None:
    """From inside a callback, go to an address, or draw the current one again."""
    set_props("destination", {"data": {"href": href, "at": time.time()}})


def keep_in_url(**controls: Input) -> None:
    """Write these controls' values into the address whenever one changes."""
    clientside_callback(
        f"(...values) => {{ window.dash_clientside.address.keep({json.dumps(list(controls))}, values); }}",
        *controls.values(),
        prevent_initial_call=True,
    )

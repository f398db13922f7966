"""What an address asks of a page, and how a page keeps its settings in the address."""

import json
import math
import time
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from dash import Input, clientside_callback, set_props

from core.casework.datasets.datasets import Version


@dataclass(frozen=True)
class PageRequest:
    """An address taken apart. A setting that is missing or mistyped reads as its default."""

    query: Mapping[str, str]
    version: Version | None = None

    @property
    def data(self) -> Version:
        """The current dataset's latest version, on a page that `needs_dataset`."""
        assert self.version is not None
        return self.version

    def text(self, name: str, default: str = "") -> str:
        return self.query.get(name, default)

    def number(self, name: str, default: float | None = None) -> float | None:
        try:
            value = float(self.query[name])
        except (KeyError, ValueError):
            return default
        return value if math.isfinite(value) else default

    def choice(self, name: str, default: Any, options: Container[str]) -> Any:
        return self.query[name] if name in self.query and self.query[name] in options else default

    def flag(self, name: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(self.text(name), default)


def link(path: str, **settings: object) -> str:
    """The address of a page with these settings. Empty ones are left out."""
    query = urlencode({name: value for name, value in settings.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def navigate(href: str | None = None, **changes: object) -> None:
    """From inside a callback, go to an address or draw the current one again, with settings changed (None removes)."""
    set_props("destination", {"data": {"href": href, "changes": changes, "at": time.time()}})


def keep_in_url(**controls: Input) -> None:
    """Write these controls' values into the address whenever one changes. Only a user's action adds a step to Back."""
    clientside_callback(
        f"(...values) => {{ window.dash_clientside.address.keep({json.dumps(list(controls))}, values); }}",
        *controls.values(),
        prevent_initial_call=True,
    )

"""Typesetting with typst: no browser, and no word ever spliced into a template."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import typst

TEMPLATES = Path(__file__).parent / "templates"
# Typst goes on to the machine's other fonts for a script that none of these has.
FONT_FAMILIES = ("Liberation Sans", "Arial", "DejaVu Sans", "Noto Sans CJK JP")


@cache
def _fonts() -> "typst.Fonts":
    import typst
    from noto_cjk_sans_jp_regular import FONT_PATH

    return typst.Fonts(font_paths=[str(Path(str(FONT_PATH)).parent)])


def typeset(template: str, data: Mapping[str, Any]) -> bytes:
    """The PDF of a template, which reads `data` as JSON."""
    import typst

    inputs = {"data": json.dumps({**data, "fonts": FONT_FAMILIES})}
    return typst.compile(str(TEMPLATES / template), font_paths=_fonts(), sys_inputs=inputs)

"""A whole template as one Dash component. A table of components costs a millisecond a cell to draw; this does not."""

from pathlib import Path
from typing import Any

from dash.development.base_component import Component
from jinja2 import ChoiceLoader, FileSystemLoader, PackageLoader, PrefixLoader

from components.routing import link
from core.reports.markup import TEMPLATES

# "map/next.html" is in pages/map/templates.
_OF_PAGES = {path.parent.name: FileSystemLoader(path) for path in Path(__file__).parents[1].glob("pages/*/templates")}
_LOADERS = [PackageLoader("components"), PrefixLoader(_OF_PAGES), PackageLoader("core.reports")]
_TEMPLATES = TEMPLATES.overlay(loader=ChoiceLoader(_LOADERS))


class _Markup(Component):
    """Drawn by assets/scripts/markup.js."""

    _namespace = "throughline"
    _type = "Markup"
    _prop_names = ("html",)
    _valid_wildcard_attributes = ()


def markup(template: str, **context: Any) -> Component:
    """A filled-in template. Only templates get in, and they escape every value."""
    return _Markup(html=_TEMPLATES.get_template(template).render(context, link=link))

"""HTML from templates. Every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from core import words
from core.reports import series_layout
from core.series.pattern_types import strength_of

TEMPLATES = Environment(
    loader=PackageLoader("core.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    say.__name__: say
    for say in (words.counted, words.chance, words.day, words.period, words.listed, words.some_of, words.in_sentence)
}
TEMPLATES.filters["strength"] = strength_of
TEMPLATES.globals["layout"] = series_layout


def render(template: str, **context: Any) -> str:
    """A template in `core/reports/templates`, filled in."""
    return TEMPLATES.get_template(template).render(context)

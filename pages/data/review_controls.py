"""Between a draft and the review's controls, in both directions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from zoneinfo import available_timezones

from dash import set_props

from core.casework.datasets import datasets
from core.casework.datasets.reviewing import Draft
from core.errors import Answer
from core.geography.crs import crs_names
from core.incidents.judging.clocks import REALLY_UTC
from core.incidents.lookups import read_code_book, read_groups
from core.incidents.options import ReadOptions
from core.incidents.places import NEEDS_CRS
from core.incidents.times import AS_USUAL
from core.storage.uploads import read_once
from core.storage.workspace import current_workspace
from core.words import counted

NEW = "new"
_DATE_ORDERS = {"day": True, "month": False}


def show_questions(preview: dict[str, Any], draft: Draft, answer: Answer | None, asked: list[str]) -> list[str]:
    """Show the controls that this file calls for. One that was asked for stays, so that its answer can change."""
    options, report = draft.options, preview.get("report", {})
    lasting = {
        "crs": answer is Answer.CRS or options.crs or NEEDS_CRS in report.get("reasons", ()),
        "order": answer is Answer.DATE_ORDER or options.day_first is not None or AS_USUAL in str(report.get("notes")),
        "utc": answer is Answer.TIME_ZONE,
    }
    now = [name for name, needed in lasting.items() if needed or name in asked]
    passing = {
        "name": draft.dataset_id is None,
        "sheet": len(preview["sheets"]) > 1,
        "bare": report.get("bare_codes"),
        "books": options.code_book or report.get("bare_codes") or "codes" in report.get("roles", {}).values(),
        "no-book": options.code_book,
    }
    for name in (*lasting, *passing):
        _set(f"data-{name}-question", hidden=not (name in now or passing.get(name)))
    if "crs" in now and "crs" not in asked:
        _set("data-crs", data=crs_names())
    _set("data-sheet", data=preview["sheets"])
    return now


def show_destination(draft: Draft) -> None:
    own = [each for each in datasets.list_datasets(current_workspace()) if not each.fictional]
    destinations = [{"value": NEW, "label": "A new dataset"}, *({"value": e.dataset_id, "label": e.name} for e in own)]
    _set("data-review", hidden=False)
    _set("data-dataset", hidden=True)
    _set("data-destination", data=destinations, value=draft.dataset_id or NEW)
    _set("data-name", value=draft.name)
    _set("data-offences", value=list(draft.offences))
    _set("data-zone", data=sorted(available_timezones()))


def show_options(options: ReadOptions) -> None:
    for name, (prop, shown, _) in OPTION_CONTROLS.items():
        _set(name, **{prop: shown(options)})
    _set("data-books", children=f"A book of {counted(len(options.code_book), 'code')}" * bool(options.code_book))
    _set("data-grouped", children=f"Groups for {counted(len(options.groups), 'field')}" * bool(options.groups))
    _set("data-bare", value=None)


def _set(component_id: str, **props: Any) -> None:
    set_props(component_id, props)


def _option(
    prop: str, name: str
) -> tuple[str, Callable[[ReadOptions], Any], Callable[[ReadOptions, Any], ReadOptions]]:
    return prop, lambda options: getattr(options, name), lambda options, value: replace(options, **{name: value})


OPTION_CONTROLS = {
    "data-crs": _option("value", "crs"),
    "data-zone": _option("value", "time_zone"),
    "data-sheet": _option("value", "sheet"),
    "data-people": _option("checked", "people"),
    "data-trust": _option("checked", "trust_places"),
    "data-trust-dates": _option("checked", "trust_dates"),
    "data-order": (
        "value",
        lambda options: {True: "day", False: "month", None: None}[options.day_first],
        lambda options, value: replace(options, day_first=_DATE_ORDERS.get(value)),
    ),
    "data-utc": (
        "value",
        lambda options: {True: "utc", False: "local", None: None}[options.formats.get(REALLY_UTC)],
        lambda options, value: replace(options, formats={**options.formats, REALLY_UTC: value == "utc"}),
    ),
}
"""For each control of a reading option: its property, its value given the options, and the options given its value."""


def corrected(draft: Draft, control: str, value: Any, bare: list[str]) -> Draft:
    workspace, options = current_workspace(), draft.options
    match control:
        case "data-destination" if value != (draft.dataset_id or NEW):
            return draft.into(workspace, None if value == NEW else datasets.latest_version(workspace, value))
        case "data-correction":
            options = options.with_role(value["column"], value["role"])
        case "data-code-book":
            options = replace(options, code_book=read_once(workspace, value["id"], read_code_book))
        case "data-no-book":
            options = replace(options, code_book={})
        case "data-groups":
            options = replace(options, groups=read_once(workspace, value["id"], read_groups))
        case "data-bare" if value == "vouch":
            options = replace(options, vouched_for=(*options.vouched_for, *bare))
        case "data-bare" if value == "ignore":
            for name in bare:
                options = options.with_role(name, "ignored")
        case _ if control in OPTION_CONTROLS and value != OPTION_CONTROLS[control][1](options):
            options = OPTION_CONTROLS[control][2](options, value)
    return replace(draft, options=options)

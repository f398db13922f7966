"""The method and the paper's settings. They live in the address; an empty box means "from the data"."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.controls import options_of
from components.panels import failed_state
from components.routing import PageRequest, link, navigate
from components.server.access import Role, callback
from components.server.jobs import Job
from components.waiting import after_search
from core.casework.patterns.fitting import store_comparisons
from core.casework.patterns.searches import EVERY_OFFENCE, NotSearchedError, Search, stored_weights
from core.errors import InputError
from core.series.cores.model import CoresModel, model_of
from core.series.settings import CORE_SIZES, LINKAGES, METHODS, SOLVERS, ByFeature, DetectionSettings
from core.storage.workspace import current_workspace
from core.words import counted

_METHODS = {
    "evidence": "Evidence (recommended)",
    "cores": "Cores (Wang and others, 2015)",
    "hac": "Baseline: agglomerative clustering",
    "nn": "Baseline: nearest neighbour",
}
_SOLVERS = {"enumeration": "Enumeration", "ilp": "ILP (slow)"}
COMPARING = Job("comparing", store_comparisons, role=Role.ANALYST)
_DEFAULTS = DetectionSettings()
_CONTROLS = {"detection-setting": ALL}


def settings_from(request: PageRequest) -> DetectionSettings:
    def by_feature(prefix: str) -> ByFeature:
        numbers = {name: request.number(name) for name in sorted(request.query) if name.startswith(prefix)}
        return tuple((name.removeprefix(prefix), value) for name, value in numbers.items() if value is not None)

    d, density = request.number("d"), request.number("alpha")
    return DetectionSettings(
        method=request.choice("method", _DEFAULTS.method, METHODS),
        linkage=request.choice("linkage", _DEFAULTS.linkage, LINKAGES),
        solver=request.choice("solver", _DEFAULTS.solver, SOLVERS),
        core_size=int(request.choice("size", _DEFAULTS.core_size, [str(size) for size in CORE_SIZES])),
        d=None if d is None else int(d),
        threshold=request.number("delta"),
        density=_DEFAULTS.density if density is None else density,
        thetas=by_feature("theta."),
        weights=by_feature("weight."),
    )


def _query_of(settings: DetectionSettings) -> dict[str, Any]:
    return {
        "method": settings.method,
        "linkage": settings.linkage,
        "solver": settings.solver,
        "size": str(settings.core_size),
        "d": settings.d,
        "delta": settings.threshold,
        "alpha": settings.density,
        **{f"theta.{key}": value for key, value in settings.thetas},
        **{f"weight.{key}": value for key, value in settings.weights},
    }


def _edge_words(model: CoresModel) -> str:
    return (
        f"{counted(len(model.graph), 'edge')} among {counted(len(model.incidents), 'crime')}, "
        f"with Δ = {model.threshold:.2f} and d = {model.rule.d}."
    )


def _controls(request: dict[str, Any]) -> Component:
    """The controls, showing in grey what the data or the training chose."""
    search = Search.from_request(current_workspace(), request)
    query = _query_of(search.settings)
    try:
        model = search.models.cores[EVERY_OFFENCE]
    except NotSearchedError:  # Settings that made a search fail are mended here.
        model = replace(search, settings=_DEFAULTS).models.cores[EVERY_OFFENCE]

    def choice(name: str, label: str, options: Mapping[str, str]) -> Component:
        data = options_of(options)
        return dmc.Select(
            id={"detection-setting": name}, label=label, data=data, value=query[name], allowDeselect=False, size="xs"
        )

    def number(name: str, in_use: float, **props: Any) -> Component:
        props = {"min": 0, "max": 1, "step": 0.01, "placeholder": f"{in_use:.2f}", "hideControls": True} | props
        value = "" if query.get(name) is None else query[name]
        return dmc.NumberInput(id={"detection-setting": name}, value=value, size="xs", debounce=200, **props)

    features: list[Any] = [html.Strong(words) for words in ("Feature", "Weight, λ", "Defining from, θ")]
    for feature, weight, theta in zip(model.features, model.rule.weights, model.rule.thetas, strict=True):
        features += [
            html.Span(feature.label),
            number(f"weight.{feature.key}", weight, **{"aria-label": f"Weight of {feature.label}"}),
            number(f"theta.{feature.key}", theta, **{"aria-label": f"θ of {feature.label}"}),
        ]
    whole = {"min": 1, "max": len(model.features), "step": 1, "allowDecimal": False, "placeholder": str(model.rule.d)}
    rule = [
        number("d", model.rule.d, label="Features, d", **whole),
        number("delta", model.threshold, label="Edge from, Δ"),
        number("alpha", model.rule.density, label="Density, α"),
        choice("size", "Core size", {str(size): f"{size} crimes" for size in CORE_SIZES}),
        choice("solver", "Solver", _SOLVERS),
        choice("linkage", "Baseline linkage", {linkage: linkage.capitalize() for linkage in LINKAGES}),
    ]
    learned = stored_weights(search.workspace, search.version.dataset_id)
    source = f"training on {counted(learned.series_count, 'series', 'series')}" if learned else "this data"
    plain = link("/series", dataset=search.version.dataset_id)
    foot = [
        html.Div(_edge_words(model), id="detection-edges", role="status"),
        COMPARING.panel(),
        html.Div([dmc.Button("Detect", id="detection-run", size="xs"), dcc.Link("Reset", href=plain)], className="row"),
    ]
    return html.Div(
        [
            choice("method", "Method", _METHODS),
            html.P(
                f"Grey values come from {source}; type to replace one. With the evidence method they change only the "
                "graph and cores shown for a series, and a typed Δ or weight turns off the links by its own weights.",
                className="soft",
            ),
            html.Div(rule, className="advanced-rule"),
            html.Div(features, className="advanced-features"),
            html.Div(foot, className="advanced-foot stack"),
        ],
        className="stack advanced",
    )


advanced_controls = after_search("advanced", _controls)


def _chosen(values: list[Any], controls: list[dict[str, str]], request: dict[str, Any]) -> Search:
    query = {control["detection-setting"]: str(value) for control, value in zip(controls, values, strict=True)}
    search = Search.from_request(current_workspace(), request)
    return replace(search, settings=settings_from(PageRequest(query)))


@callback(
    Output("detection-edges", "children"),
    Input(_CONTROLS, "value"),
    Input(COMPARING.result_id, "data"),
    State(_CONTROLS, "id"),
    State("series-search", "data"),
    State(COMPARING.running_id, "data"),
    role=Role.ANALYST,
    running=[(Output("detection-edges", "className"), "counting", "")],
    on_arrival=True,
)
def count_edges(values: list[Any], _: Any, controls: list[dict], request: dict[str, Any], comparing: bool) -> Any:
    """Count the edges that the controls would give. The first call, on opening, has the pairs compared."""
    try:
        search = _chosen(values, controls, request)
        if comparisons := search.comparisons():
            return _edge_words(model_of(comparisons, search.learned_settings))
    except InputError as error:
        return failed_state(str(error))
    if ctx.triggered_id == COMPARING.result_id:
        return "There are too many pairs to count edges as you type."
    if not comparing:
        COMPARING.start(**search.as_job())
    return no_update


@callback(
    Input("detection-run", "n_clicks"),
    State(_CONTROLS, "value"),
    State(_CONTROLS, "id"),
    State("series-search", "data"),
    role=Role.ANALYST,
)
def detect_again(_: int, values: list[Any], controls: list[dict[str, str]], request: dict[str, Any]) -> None:
    """Open the series page with the chosen settings."""
    search, defaults = _chosen(values, controls, request), _query_of(_DEFAULTS)
    changed = {name: value for name, value in _query_of(search.settings).items() if value != defaults.get(name)}
    navigate(link("/series", dataset=search.version.dataset_id, **changed))

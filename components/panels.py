"""Headings, panels and the empty and failed states that every page is made of."""

from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from components.controls import icon


def page_heading(title: str, question: str, *actions: Component) -> Component:
    """A page's name, the question it answers, and its main buttons."""
    return html.Div(
        [html.H1(title), html.P(question, className="soft"), html.Div(list(actions), className="row actions")],
        className="page-heading",
    )


def panel(title: str, *children: Any, term: str = "", actions: Any = None, **props: Any) -> Component:
    """A titled card. The title is in plain words; `term` is the method's word for the same thing."""
    heading = [html.H2(title)]
    if term:
        heading.append(html.Span(term, className="soft term"))
    if actions is not None:
        heading.append(html.Div(actions, className="row actions"))
    props["className"] = f"panel {props.get('className', '')}"
    return html.Section([html.Div(heading, className="panel-heading"), *children], **props)


def empty_state(words: str, *actions: Component) -> Component:
    """Why there is nothing here, and what to do next."""
    return html.Div([html.P(words), *actions], className="empty-state")


def failed_state(words: str) -> Component:
    """What went wrong, and the remedy."""
    return html.Div([icon("warning"), html.P(words)], className="note failed-state", role="alert")


def note(words: Any, tone: Literal["info", "warning"] = "info") -> Component:
    """A remark that bears on how to read a result."""
    return html.Div([icon(tone), html.P(words)], className=f"note {tone}")


def stat(value: str, label: str) -> Component:
    return html.Div([html.Strong(value), html.Span(label, className="soft")], className="stat")

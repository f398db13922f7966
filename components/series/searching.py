"""Shows a page's content once its search has been run, and runs the search in the background if it has not."""

from collections.abc import Callable

from dash.development.base_component import Component

from components.waiting import Awaited, Request
from core.casework.patterns.searches import Search, run_search
from core.storage.workspace import current_workspace
from core.words import counted


def after_search(name: str, draw: Callable[[Search, dict[str, str]], Component]) -> Callable[..., Component]:
    """Register a page's search. The function returned puts `draw(search, query)`, or the wait for it, on the page."""

    def draw_found(arguments: Request, query: dict[str, str]) -> Component:
        return draw(Search.from_request(current_workspace(), arguments["search"]), query)

    awaited = Awaited(name, run_search, draw_found)

    def place(search: Search, query: dict[str, str], *, learn: bool = False) -> Component:
        if search.is_current if learn else search.is_ready:
            return draw(search, query)
        return awaited.waiting(
            f"Looking for series among {counted(len(search.incidents), 'incident')}",
            "This is done once for each import and set of settings, and then remembered.",
            {"dataset_id": search.version.dataset_id, "search": search.as_request()},
            query,
        )

    return place

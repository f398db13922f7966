"""Long work: how it reports where it has got to, and how it is kept out of web requests."""

from collections.abc import Callable
from contextvars import ContextVar

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and a few plain words on the current step."""

in_web_request = ContextVar("in_web_request", default=False)


def refuse_in_web_request(work: str) -> None:
    """Called first by all work that grows with a dataset, which would hold up every other user."""
    if in_web_request.get():
        raise RuntimeError(f"{work} may not run in a web request; start a Job.")


def silent(share_done: float, step: str) -> None:
    """The progress of work that nobody is watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that fills `start` to `end` of the whole."""
    return lambda share_done, step: progress(start + (end - start) * share_done, step)

"""How long work reports where it has got to."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and a few plain words on the current step."""


def silent(share_done: float, step: str) -> None:
    """The progress of work that nobody is watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that fills `start` to `end` of the whole."""
    return lambda share_done, step: progress(start + (end - start) * share_done, step)

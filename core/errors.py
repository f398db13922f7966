"""The one kind of error that is shown to a user as it stands."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum


class Answer(Enum):
    """What would put an error right, where a page, a command and Python each ask for it in their own way.

    The value is the remedy for whoever has no wording of their own.
    """

    CRS = "name the file's coordinate system (CRS)"
    DATE_ORDER = "say whether the day or the month comes first"
    TIME_ZONE = "name the local time zone if they are UTC, or name UTC to keep them as written"
    PLACE_CHOICE = "name the right ones"
    DATE_COLUMN = "name the column that should"
    PLACE_COLUMNS = "geocode its addresses, or name the columns that hold latitude and longitude"
    POINTS = "use it as a map layer instead"
    LAYER = "load it or choose another distance"
    LAYER_CRS = "give its coordinate system by code, such as EPSG:26910"
    LAYER_FIELD = "name the one that does"
    LAYER_TABLE = "name the one you want, or save it on its own"
    HISTORY = "load it on the Data page to see how, and confirm it there"
    KNOWN_SERIES = "add a series column or a file linking incidents to offenders"
    EMPTY_WORKSPACE = "restore into a new one"


class InputError(ValueError):
    """Something the user can put right: one sentence of cause and remedy, or a cause and the `answer` that it needs."""

    def __init__(self, cause: str, answer: Answer | None = None) -> None:
        super().__init__(cause)
        self.cause, self.answer, self.remedy = cause, answer, answer and answer.value

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}." if self.remedy else self.cause


@contextmanager
def worded(remedies: Mapping[Answer, str]) -> Iterator[None]:
    """Errors raised inside take their remedies from here."""
    try:
        yield
    except InputError as error:
        error.remedy = remedies.get(error.answer, error.remedy) if error.answer else None
        raise

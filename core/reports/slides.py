"""The briefing's slides as plain words, which the screen and the PDF both draw."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from math import ceil
from typing import Literal

from core import words
from core.reports.pdf import typeset
from core.timing.parameters import PERIOD_DAYS
from core.timing.trends import Comparison, DistrictTrend, Trends

DISTRICTS_PER_SLIDE = 10
USUAL_DISTRICTS = 30


@dataclass(frozen=True)
class Cell:
    """A table cell. One with a `change` is beyond noise."""

    words: str
    change: Literal["up", "down"] | None = None


@dataclass(frozen=True)
class Group:
    """A column of series, each a name and a detail."""

    title: str
    entries: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Slide:
    """`counts` has a header and rows, `lists` has groups, and `series` has points beside an SVG map."""

    kind: Literal["counts", "lists", "series"]
    title: str
    headline: str
    footnote: str = ""
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    groups: tuple[Group, ...] = ()
    points: tuple[str, ...] = ()
    map: str = ""


def notice(title: str, sentence: str) -> Slide:
    """A slide that says why it has nothing else to show."""
    return Slide("lists", title, sentence)


def trend_slides(trends: Trends, as_of: date) -> list[Slide]:
    """Every flagged district, then the busiest others up to three slides, spread evenly."""
    flagged = sum(district.flagged for district in trends.districts)
    shown = trends.districts[: max(flagged, USUAL_DISTRICTS)]
    count = max(ceil(len(shown) / DISTRICTS_PER_SLIDE), 1)
    each = ceil(len(shown) / count)
    left_off = len(trends.districts) - len(shown)
    remarks = ["▲ ▼ mark a change beyond Poisson noise. Late reports may still raise the latest count."]
    if left_off > 0:
        remarks.append(f"{words.counted(left_off, 'quieter district')} not shown, none of them flagged.")
    if trends.latest.last < as_of:
        remarks.append(f"{words.day(as_of)} is left out, since the data holds only part of it.")
    title = f"Last {PERIOD_DAYS} days: {words.period(trends.latest.first, trends.latest.last)}"
    header = ("District", f"Last {PERIOD_DAYS} days", f"The {PERIOD_DAYS} before", "A year ago")
    return [
        Slide(
            "counts",
            title,
            _verdict(trends, flagged),
            " ".join(remarks),
            header,
            tuple(map(_row, (trends.whole, *shown[place * each : (place + 1) * each]))),
        )
        for place in range(count)
    ]


def slides_pdf(slides: Sequence[Slide], footer: str) -> bytes:
    """A 16:9 page for each slide."""
    return typeset("slides.typ", {"slides": [asdict(slide) for slide in slides], "footer": footer})


def _verdict(trends: Trends, flagged: int) -> str:
    whole = trends.whole
    total = words.counted(whole.count, "incident")
    if not (whole.previous or whole.last_year):
        gap = "no earlier period" if trends.latest.covered else "only part of these days"
        return f"{total}. The data covers {gap}, so nothing is compared."
    changes = [
        f"{comparison.change} on {name}"
        for comparison, name in ((whole.previous, f"the {PERIOD_DAYS} days before"), (whole.last_year, "a year ago"))
        if comparison and comparison.change
    ]
    sentence = f"{total}, {words.listed(changes) or 'within ordinary variation'}."
    if not trends.districts:
        return sentence
    return f"{sentence} {words.counted(flagged, 'district') if flagged else 'No district'} changed beyond noise."


def _row(trend: DistrictTrend) -> tuple[Cell, ...]:
    comparisons = (_compared(trend.count, comparison) for comparison in (trend.previous, trend.last_year))
    return Cell(trend.district), Cell(f"{trend.count:,}"), *comparisons


def _compared(latest: int, earlier: Comparison | None) -> Cell:
    if earlier is None:
        return Cell("no data")
    if earlier.change is None:
        return Cell(f"{earlier.count:,}")
    return Cell(f"{'▲ up' if latest > earlier.count else '▼ down'} from {earlier.count:,}", earlier.change)

"""Where things go in the pictures of a series: its timeline, its graph and its table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from core import words
from core.series.dossier import Crime, Dossier
from core.series.reasons import WORTH_SAYING, Reason

_DOT_WIDTH_PERCENT = 2.6
_MOST_LANES = 5
_TICKS = 5


@dataclass(frozen=True)
class Timeline:
    """Each crime's place along the axis (0 to 100) and its lane; and the axis' labelled ticks."""

    dots: list[tuple[Crime, float, int]]
    ticks: list[tuple[float, str]]
    lanes: int


def timeline(crimes: Sequence[Crime]) -> Timeline:
    """Crimes in order of time, stacked where they would overlap."""
    start = datetime.combine(crimes[0].occurred_from, datetime.min.time())
    days = (crimes[-1].occurred_from - start).days + 1
    step_days = -(-days // _TICKS)
    steps = -(-days // step_days)
    span = timedelta(days=steps * step_days)
    dots = []
    lane_ends: list[float] = []
    for crime in crimes:
        place = 100 * ((crime.occurred_from - start) / span)
        lane = next((lane for lane, end in enumerate(lane_ends) if place - end >= _DOT_WIDTH_PERCENT), len(lane_ends))
        if lane == _MOST_LANES:
            lane = lane_ends.index(min(lane_ends))
        lane_ends[lane : lane + 1] = [place]
        dots.append((crime, place, lane))
    ticks = [(100 * step / steps, words.day(start + timedelta(days=step * step_days))) for step in range(steps + 1)]
    return Timeline(dots, ticks, len(lane_ends))


def numbers(dossier: Dossier) -> dict[str, int]:
    """The number shown for each incident id."""
    return {crime.incident_id: crime.number for crime in (*dossier.members, *dossier.near_misses)}


def telling(reasons: Sequence[Reason], sign: int) -> list[Reason]:
    """The reasons for (`sign` 1) or against (-1), strongest first."""
    return sorted(
        (reason for reason in reasons if sign * reason.weight >= WORTH_SAYING), key=lambda r: -sign * r.weight
    )


def leaning(crime: Crime, *features: str) -> str:
    """Whether these features speak "for" or "against" a crime's belonging; empty if neither."""
    weight = sum(reason.weight for reason in crime.reasons if reason.feature in features)
    return "" if abs(weight) < WORTH_SAYING else "for" if weight > 0 else "against"

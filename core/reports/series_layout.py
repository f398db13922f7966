"""Where things go in the pictures of a series: its timeline, its graph and its table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import networkx as nx

from core import words
from core.series.cores.inspection import Inspection
from core.series.dossier import Crime, Dossier
from core.series.reasons import WORTH_SAYING, Reason

_DOT_WIDTH_PERCENT = 2.6
_TICKS = 5
_CLOCK_STEPS = [timedelta(minutes=minutes) for minutes in (15, 30, 60, 120, 180, 360, 720)]
_WEIGHTS_NAMED, _LEAST_WEIGHT_NAMED = 4, 0.05


@dataclass(frozen=True)
class Timeline:
    """Each crime's place along the axis (0 to 100) and its lane; and the axis' labelled ticks."""

    dots: list[tuple[Crime, float, int]]
    ticks: list[tuple[float, str]]
    lanes: int
    in_hours: bool


def _axis(crimes: Sequence[Crime]) -> tuple[datetime, timedelta, int]:
    """The first tick, the step between ticks, and the number of steps."""
    first, last = crimes[0].occurred_from, crimes[-1].occurred_from
    midnight = datetime.combine(first, datetime.min.time())
    if any(crime.hour_known for crime in crimes):
        for step in _CLOCK_STEPS:
            start = first - (first - midnight) % step
            if (steps := (last - start) // step + 1) <= _TICKS + 1:
                return start, step, steps
    days = (last - midnight).days + 1
    step_days = -(-days // _TICKS)
    return midnight, timedelta(days=step_days), -(-days // step_days)


def timeline(crimes: Sequence[Crime]) -> Timeline:
    """Crimes in order of time, stacked where they would overlap. Up to three days are marked in hours."""
    start, step, steps = _axis(crimes)
    dots = []
    lane_ends: list[float] = []
    for crime in crimes:
        place = 100 * ((crime.occurred_from - start) / (steps * step))
        lane = next((lane for lane, end in enumerate(lane_ends) if place - end >= _DOT_WIDTH_PERCENT), len(lane_ends))
        lane_ends[lane : lane + 1] = [place]
        dots.append((crime, place, lane))
    in_hours, ticks = step in _CLOCK_STEPS, []
    for count in range(steps + 1):
        time = start + count * step
        opens_a_day = not count or time.date() != (time - step).date()
        lines = [f"{time:%H:%M}"] * in_hours + [words.day(time)] * opens_a_day
        ticks.append((100 * count / steps, "\n".join(lines)))
    return Timeline(dots, ticks, len(lane_ends), in_hours)


def graph_words(inspection: Inspection) -> str:
    """How far links between members join them, and the features that weigh most in those links."""
    members = [node.incident_id for node in inspection.nodes if node.member]
    network = nx.Graph((edge.source, edge.target) for edge in inspection.edges)
    network.add_nodes_from(members)
    joined = max(map(len, nx.connected_components(network.subgraph(members))), default=0)
    if joined < 2:
        return "No two of these crimes are linked."
    count = f"all {joined:,}" if joined == len(members) else f"{joined:,} of the {len(members):,}"
    heaviest = sorted(inspection.features, key=lambda feature: -feature.weight)[:_WEIGHTS_NAMED]
    named = [
        f"{words.in_sentence(feature.label)} ({feature.weight:.0%})"
        for feature in heaviest
        if feature.weight >= _LEAST_WEIGHT_NAMED
    ]
    return f"Links join {count} crimes." + (f" Most weight is on {words.listed(named)}." if named else "")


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

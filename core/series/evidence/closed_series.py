"""Following a series over time: has it gone quiet, and has its M.O. been seen before?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.series.evidence.description import Description
from core.series.evidence.features.features import allowing_change, days_of
from core.series.evidence.model import EvidenceModel
from core.series.evidence.prior import chance_of_another
from core.series.evidence.sets import Sets, Trials
from core.series.reasons import Reason
from core.units import Units
from core.words import chance, counted, listed

QUIET_BELOW = 0.15
_ENDED_BELOW = 0.05
_MATCH_AT_LEAST = np.log(3)
_MATCH_CRIMES = 15
_HABIT_CHANGES = 0.15
"""The chance that an offender's habit in any one respect changes from one series to the next."""


@dataclass(frozen=True)
class Tempo:
    """A series' pace, and the probability that it has more crimes to come given the silence since its last."""

    typical_gap_days: float
    days_since_last: float
    chance_active: float
    quiet: bool
    words: str


@dataclass(frozen=True)
class Match:
    """A closed series whose M.O. resembles an active one's. `weight` is a natural-log likelihood ratio."""

    name: str
    weight: float
    words: str
    reasons: tuple[Reason, ...]


def tempo_of(model: EvidenceModel, incident_ids: Iterable[str], today: pd.Timestamp | None = None) -> Tempo:
    """Judge a series' silence by its own tempo. `today` defaults to the latest crime in the data."""
    members, timing = model.crimes_of(incident_ids), model.features.dates
    now = timing.days[-1] if today is None else days_of(pd.Series([today]))[0]
    silence = max(float(now - timing.days[members[-1]]), 0)
    gap = float(np.ptp(timing.days[members]) / max(len(members) - 1, 1))
    another = chance_of_another(model.prior, len(members))
    waiting = another * timing.chance_of_silence(model.prior, members, silence)
    active = waiting / (waiting + 1 - another)
    pace = "one a day or more" if gap < 1.5 else f"about one every {round(gap)} days"
    since = f"Nothing for {counted(round(silence), 'day')}" if silence >= 1 else "Last struck within a day"
    outlook = "It has probably ended" if active < _ENDED_BELOW else f"{chance(active)} chance of more to come"
    words = f"{since}{f', after {pace}' if len(members) > 1 else ''}. {outlook}."
    return Tempo(gap, silence, active, active < QUIET_BELOW, words)


def _weights_by_feature(model: EvidenceModel, active: np.ndarray, closed: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Each active crime given a closed series and the active ones before it, less given those ones alone."""
    habits, hours = model.features.habits, model.features.hours
    joined = [np.append(crimes, active[:k]) for crimes in closed for k in range(len(active))]
    alone = [active[:k] for k in range(1, len(active))]
    tried = np.concatenate([np.tile(active, len(closed)), active[1:]])
    trials = Trials(Sets.of(joined + alone), np.arange(len(tried)), tried)
    parts = {"hours": hours.log_ratio(model.prior, trials)} | habits.log_ratios_by_field(model.prior, trials)
    weights = {
        name: part[: len(joined)].reshape(len(closed), -1).sum(axis=1) - part[len(joined) :].sum()
        for name, part in parts.items()
    }
    return {name: allowing_change(w, _HABIT_CHANGES) for name, w in weights.items()}


def _match(name: str, now: Description, then: Description, weights: dict[str, float]) -> Match:
    reasons = [
        Reason(feature, now.label(feature), f"Now: {ours}. Then: {theirs}", weight)
        for feature, weight in sorted(weights.items(), key=lambda item: -item[1])
        if (ours := now.shared(feature)) and (theirs := then.shared(feature))
    ]
    total, alike = sum(weights.values()), [reason.label.lower() for reason in reasons if reason.weight > 0.3]
    times = f"{float(f'{np.exp(min(total, np.log(1000))):.1g}'):,.0f}"
    odds = f"{'at least' if total > np.log(1000) else 'about'} {times} times likelier for one offender than for two"
    return Match(name, total, f"Alike in {listed(alike[:3]) or 'small ways'}: {odds}.", tuple(reasons))


def match_closed(
    model: EvidenceModel,
    active_ids: Iterable[str],
    closed: Mapping[str, Sequence[str]],
    units: Units = Units.KILOMETRES,
    top: int = 10,
) -> list[Match]:
    """The closed series most like the active one in M.O. and hours, whatever their dates and places."""
    active = model.crimes_of(active_ids)
    earlier = {name: np.setdiff1d(model.crimes_among(ids), active) for name, ids in closed.items()}
    names = [name for name, crimes in earlier.items() if len(crimes)]
    if not names:
        return []
    weights = _weights_by_feature(model, active[:_MATCH_CRIMES], [earlier[name][-_MATCH_CRIMES:] for name in names])
    totals, now = np.sum(list(weights.values()), axis=0), Description(model, active, units)
    return [
        _match(
            names[k], now, Description(model, earlier[names[k]], units), {f: float(w[k]) for f, w in weights.items()}
        )
        for k in np.argsort(-totals, kind="stable")[:top]
        if totals[k] >= _MATCH_AT_LEAST
    ]

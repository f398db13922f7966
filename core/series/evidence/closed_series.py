"""Has a series' M.O. been seen before, in one that was closed?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.series.evidence.description import Description
from core.series.evidence.features.features import allowing_change
from core.series.evidence.model import EvidenceModel
from core.series.evidence.parameters import ALIKE_ABOVE, HABITS_CHANGE, MATCH_AT_LEAST
from core.series.evidence.sets import Sets, Trials
from core.words import in_sentence, listed

_MATCH_CRIMES = 15


@dataclass(frozen=True)
class Match:
    """A closed series whose M.O. resembles an active one's."""

    name: str
    words: str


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
    return {name: allowing_change(w, HABITS_CHANGE) for name, w in weights.items()}


def _match(name: str, now: Description, then: Description, weights: dict[str, float]) -> Match:
    total = sum(weights.values())
    telling = sorted((f for f in weights if weights[f] > ALIKE_ABOVE), key=lambda f: -weights[f])
    alike = [in_sentence(now.label(feature)) for feature in telling if now.shared(feature) and then.shared(feature)]
    times = f"{float(f'{np.exp(min(total, np.log(1000))):.1g}'):,.0f}"
    odds = f"{'at least' if total > np.log(1000) else 'about'} {times} times likelier for one offender than for two"
    return Match(name, f"Alike in {listed(alike[:3]) or 'small ways'}: {odds}.")


def match_closed(now: Description, closed: Mapping[str, Sequence[str]], top: int = 10) -> list[Match]:
    """The closed series most like the active one in M.O. and hours, whatever their dates and places."""
    model, active = now.model, now.members
    earlier = {name: np.setdiff1d(model.crimes_among(ids), active) for name, ids in closed.items()}
    names = [name for name, crimes in earlier.items() if len(crimes)]
    if not names:
        return []
    weights = _weights_by_feature(model, active[:_MATCH_CRIMES], [earlier[name][-_MATCH_CRIMES:] for name in names])
    totals = np.sum(list(weights.values()), axis=0)
    return [
        _match(names[k], now, Description(model, earlier[names[k]]), {f: float(w[k]) for f, w in weights.items()})
        for k in np.argsort(-totals, kind="stable")[:top]
        if totals[k] >= MATCH_AT_LEAST
    ]

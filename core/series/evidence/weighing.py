"""Which other crimes fit a given set, and how well."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from core.progress import Progress, silent
from core.series.evidence.model import EvidenceModel
from core.series.evidence.parameters import CLAIM_DOUBT, FULL_REACH, LARGEST_SERIES, SHORTLIST, SUREST
from core.series.evidence.prior import log_joining_odds, widened
from core.series.evidence.sets import Sets, Trials, lowest


def rivalry(claimed: np.ndarray) -> np.ndarray:
    return np.log1p(-claimed * (1 - CLAIM_DOUBT))


@dataclass(frozen=True, eq=False)
class Weighing:
    """Crimes against a set: each feature's log likelihood ratio, and the log odds of belonging.

    `claimed` is the share of draws that give the crime to some other series.
    """

    crimes: np.ndarray
    parts: dict[str, np.ndarray]
    claimed: np.ndarray
    log_odds: np.ndarray

    @property
    def probabilities(self) -> np.ndarray:
        """The probability of belonging, which never claims certainty."""
        return np.minimum(expit(self.log_odds), SUREST)

    def best(self, count: int) -> "Weighing":
        kept = np.argsort(-self.log_odds, kind="stable")[:count]
        parts = {name: part[kept] for name, part in self.parts.items()}
        return Weighing(self.crimes[kept], parts, self.claimed[kept], self.log_odds[kept])


def representative(members: np.ndarray) -> np.ndarray:
    """The set, or an even sample of one far larger than any series."""
    return members[:: -(-len(members) // (2 * LARGEST_SERIES))]


def _claimed_elsewhere(model: EvidenceModel, members: np.ndarray, crimes: np.ndarray) -> np.ndarray:
    theirs, ours = model.draws[:, crimes], model.draws[:, members]
    draw = np.arange(len(theirs))[:, None]
    foreign = np.ones((len(theirs), max(theirs.max(initial=0), ours.max()) + 2), bool)
    foreign[draw, ours] = foreign[:, -1] = False
    return foreign[draw, theirs].mean(axis=0)


def weigh(model: EvidenceModel, members: np.ndarray, crimes: np.ndarray, narrative: np.ndarray) -> Weighing:
    """Each crime against the set, or against the rest of it if a member. `narrative` is the narratives' evidence."""
    sample = representative(members)
    whole, inside = Sets.of([sample]), np.isin(crimes, sample)
    sets = whole + whole.without(np.zeros(inside.sum(), int), crimes[inside])
    trials = Trials(sets, np.cumsum(inside) * inside, crimes, FULL_REACH)
    parts = model.features.log_ratios_by_feature(widened(model.prior), trials)
    if narrative.any():
        # A narrative mostly retells the M.O. fields, so what they said in favour is not counted again.
        retold = sum(np.maximum(part, 0) for name, part in parts.items() if name.startswith("mo:"))
        parts["narrative"] = narrative[crimes] - np.clip(narrative[crimes], 0, retold)
    claimed = _claimed_elsewhere(model, sample, crimes)
    joining = log_joining_odds(model.prior).take(sets.sizes[trials.which], mode="clip")
    log_odds = sum(parts.values()) + joining + rivalry(claimed)
    # The dates' ratio is of rates, which carries the long odds against any one crime. Those are not the dates' doing.
    parts["days"] += np.log(len(model.features) / (len(members) + 1))
    return Weighing(crimes, parts, claimed, log_odds)


def _shortlist(model: EvidenceModel, members: np.ndarray, narrative: np.ndarray, count: int) -> np.ndarray:
    """Crimes worth weighing: those close in place and date, and those a little further that are alike."""
    place, habits = model.features.place, model.features.habits
    days = (place.days - place.days[members[0]]).astype(np.float32)
    apart = np.full(len(days), np.inf, np.float32)
    for member in members[np.unique(np.linspace(0, len(members) - 1, 12).astype(int))]:
        squared_m = (place.x_m - place.x_m[member]) ** 2 + (place.y_m - place.y_m[member]) ** 2
        np.minimum(apart, (squared_m + 300**2) * (np.abs(days - days[member]) + 2) ** 2, out=apart)
    has = habits.values.has
    kept = np.bincount(has[members].indices, minlength=has.shape[1]) / len(members)
    alike = has @ (kept * -np.log(habits.values.frequencies)).astype(np.float32) + 2 * narrative
    lists = [lowest(scores, count + len(members)) for scores in (apart, np.log(apart) / 2 - alike)]
    return np.setdiff1d(np.concatenate(lists), members)


def best_fits(model: EvidenceModel, members: np.ndarray, narrative: np.ndarray, top: int) -> Weighing:
    """The crimes outside the set that fit it best."""
    return weigh(model, members, _shortlist(model, members, narrative, SHORTLIST + top), narrative).best(top)


def rank_similar(
    model: EvidenceModel, queries: Mapping[str, Sequence[str]], top: int = 50, progress: Progress = silent
) -> pd.DataFrame:
    """For each query's incident ids, rows of `query_id, incident_id, rank, probability`."""
    found = []
    for done, incident_ids in enumerate(queries.values()):
        if done % 200 == 0:
            progress(done / len(queries), "Ranking similar crimes")
        members = model.crimes_of(incident_ids)
        fits = best_fits(model, members, model.narratives.log_ratios(members), top)
        found.append((fits.crimes, fits.probabilities))
    ranked = Sets(np.concatenate([np.empty(0, int), *(c for c, _ in found)]), np.array([len(c) for c, _ in found], int))
    return pd.DataFrame(
        {
            "query_id": np.repeat(list(queries), ranked.sizes),
            "incident_id": model.ids_of(ranked.members),
            "rank": ranked.ranks + 1,
            "probability": np.concatenate([[], *(probabilities for _, probabilities in found)]).round(4),
        }
    )

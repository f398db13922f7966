"""Which other patterns may be the same series as one, which the search has found in parts."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from core.series.evidence.model import EvidenceModel
from core.series.evidence.parameters import HABITS_CHANGE, LOOK_ALIKE_AT_LEAST, LOOK_ALIKES_TRIED, METRES_A_DAY, SUREST
from core.series.evidence.prior import widened
from core.series.evidence.sets import Sets, lowest


def same_series(
    model: EvidenceModel, incident_ids: Sequence[str], others: Sequence[Sequence[str]]
) -> list[tuple[int, float]]:
    """The place among `others` of each that could be, with the probability that the two are one and not two."""
    ours, (places, sets) = model.crimes_among(incident_ids), model.sets_of(others)
    if len(ours) < 2 or not len(sets):
        return []
    place = model.features.place
    points = np.column_stack(
        [place.x_m[sets.members], place.y_m[sets.members], place.days[sets.members] * METRES_A_DAY]
    )
    apart = KDTree(np.column_stack([place.x_m[ours], place.y_m[ours], place.days[ours] * METRES_A_DAY])).query(points)[
        0
    ]
    tried = lowest(np.minimum.reduceat(apart, sets.bounds[:-1]), LOOK_ALIKES_TRIED)
    log_odds = model.features.log_odds_of_joining(
        widened(model.prior), Sets.of([ours] * len(tried)), sets.take(tried), HABITS_CHANGE
    )
    chances = np.minimum(expit(log_odds), SUREST)
    return [
        (int(places[tried[k]]), float(chances[k])) for k in np.argsort(-chances) if chances[k] >= LOOK_ALIKE_AT_LEAST
    ]

"""Search every planted file, and fit the verdicts' coefficients to what each set really was."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from core.incidents.table import Incidents
from core.series.evidence.parameters import DEFAULT_PRIOR
from core.series.evidence.sampler import draw_partitions
from core.series.evidence.search import GroupSearch
from core.series.evidence.verdicts.confidence import SHARED_TERMS, Verdicts
from core.series.offence_groups import OffenceGroup
from core.series.pattern_types import RIVALS

RIDGE = 0.3
"""A weak pull towards 0, so that a rival which is seldom found still has finite coefficients."""


def judged(incidents: Incidents, group: OffenceGroup) -> tuple[Verdicts, np.ndarray]:
    """The sets that a search finds, and what over half of each is: "chance", "one offender" or a rival's name."""
    search = GroupSearch(incidents, group)
    verdicts = search.verdicts(draw_partitions(search.features, DEFAULT_PRIOR))
    assert verdicts is not None
    labels, truth = search.events.firsts.table["series"].fillna("").to_numpy(object)[search.features.rows], []
    for k in range(len(sets := verdicts.rivals.sets)):
        label, count = Counter(labels[sets[k]]).most_common(1)[0]
        kind = label.partition("/")[0] if 2 * count > sets.sizes[k] else ""
        truth.append(kind if kind in RIVALS else "one offender" if kind else "chance")
    return verdicts, np.array(truth)


def _conditional_logit(terms: np.ndarray, allowed: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`terms` is cases by alternatives by coefficients, and `chosen` is the alternative that was true in each case."""
    cases = np.arange(len(chosen))

    def cost(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = log_softmax(np.where(allowed, terms @ coefficients, -1e9), axis=1)
        gradient = np.einsum("ca,cak->k", np.exp(log_chances), terms) - terms[cases, chosen].sum(axis=0)
        return RIDGE * coefficients @ coefficients / 2 - log_chances[
            cases, chosen
        ].sum(), gradient + RIDGE * coefficients

    return minimize(cost, np.zeros(terms.shape[2]), jac=True, method="BFGS").x.round(2) + 0.0


def _logistic(terms: pd.DataFrame, real: np.ndarray) -> dict[str, float]:
    both = np.stack([np.zeros(terms.shape), terms.to_numpy()], axis=1)
    return dict(zip(terms, _conditional_logit(both, np.array(True), real.astype(int)).tolist(), strict=True))


def _stacked(parts: Iterable[dict[str, np.ndarray]]) -> pd.DataFrame:
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


def fit(searches: list[tuple[Verdicts, np.ndarray]]) -> dict[str, Any]:
    """The content of fitted.json."""
    verdicts, truth = [each for each, _ in searches], np.concatenate([truth for _, truth in searches])
    real, scanned = truth != "chance", np.concatenate([each.scanned > 0 for each in verdicts])
    by_rival = {name: _stacked(each.rivals.terms(name) for each in verdicts) for name in RIVALS}
    families, names = list(dict.fromkeys(SHARED_TERMS.get(name, name) for name in RIVALS)), list(by_rival[RIVALS[0]])
    terms = np.zeros((len(truth), 1 + len(RIVALS), len(families), len(names)))
    allowed = np.ones(terms.shape[:2], bool)
    for k, name in enumerate(RIVALS, 1):
        terms[:, k, families.index(SHARED_TERMS.get(name, name))] = by_rival[name]
        allowed[:, k] = np.concatenate([each.rivals.can_be(name) for each in verdicts])
    chosen = pd.Index(["one offender", *RIVALS]).get_indexer(truth)
    usable = real & allowed[np.arange(len(truth)), chosen]
    rivals = _conditional_logit(terms.reshape(*allowed.shape, -1)[usable], allowed[usable], chosen[usable])
    return {
        "drawn": _logistic(_stacked(each.drawn_terms() for each in verdicts)[~scanned], real[~scanned]),
        "scanned": _logistic(_stacked(each.scanned_terms() for each in verdicts)[scanned], real[scanned]),
        "rivals": {
            family: dict(zip(names, row, strict=True))
            for family, row in zip(families, rivals.reshape(len(families), -1).tolist(), strict=True)
        },
    }

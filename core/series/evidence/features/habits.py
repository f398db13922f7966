"""How a series works: in each field it may have a habit, which it keeps to with a consistency of its own.

A category has at most one habitual value; in a code list any code may be a habit. When the habit is not followed,
the crime looks like the background. A group of values, such as all doors, may be a habit as a value may.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.series.evidence.features.traits import Traits
from core.series.evidence.parameters import (
    CONSISTENCIES,
    FIELD_HABIT,
    FLATTENING,
    GROUP_APPEAL,
    OFFENCE_CONSISTENCIES,
    TOP_HABIT,
)
from core.series.evidence.prior import Prior, shares
from core.series.evidence.sets import Sets, Trials, posterior


@dataclass(frozen=True)
class _Beliefs:
    """For each trait seen in a set: the set, the trait, and by consistency the probability that it is a habit."""

    owners: np.ndarray
    traits: np.ndarray
    is_habit: np.ndarray
    consistency: np.ndarray


@dataclass(frozen=True, eq=False)
class HabitEvidence:
    """`surprises` packs a count (real part) and -log of its expectation (imaginary) for each trait of each crime.

    `traits` include the groups; `values`, `slots` and `rarities` do not. `within` is each value's share of its group.
    """

    traits: Traits
    values: Traits
    within: sparse.csr_array
    surprises: sparse.csr_array
    known: np.ndarray
    slots: np.ndarray
    rarities: np.ndarray
    appeal: np.ndarray
    keeping: np.ndarray

    @classmethod
    def build(cls, traits: Traits, expected: np.ndarray) -> "HabitEvidence":
        """From the traits and each entry's probability in the background."""
        has, flat, (in_groups, *_) = traits.has, traits.frequencies**FLATTENING, traits.in_groups
        widened, chances = traits.with_groups, sparse.csr_array((expected, has.indices, has.indptr), has.shape)
        shares_of_group = traits.frequencies / np.maximum(in_groups @ (traits.frequencies @ in_groups), 1e-9)
        within = (sparse.diags_array(shares_of_group) @ in_groups).astype(np.float32)
        of_groups = (chances @ sparse.diags_array(1 / shares_of_group) @ in_groups).minimum(0.99)
        chances = sparse.hstack([chances, of_groups], "csr")
        packed = (1 - 1j * np.log(chances.data)).astype(np.complex64)
        layout = chances.indices.astype(np.int32), chances.indptr.astype(np.int32)
        scale = (
            np.bincount(traits.fields, traits.frequencies)[traits.fields]
            / np.bincount(traits.fields, flat)[traits.fields]
        )
        keeping = [OFFENCE_CONSISTENCIES if name == "offence" else CONSISTENCIES for name in traits.columns]
        appeal = np.minimum(flat * scale, TOP_HABIT)
        # In a category the habits exclude one another, so a group's appeal is taken from its values'.
        appeal = np.append(appeal * (1 - GROUP_APPEAL * in_groups.sum(axis=1)), GROUP_APPEAL * appeal @ in_groups)
        return cls(
            widened,
            traits,
            within,
            sparse.csr_array((packed, *layout), chances.shape),
            traits.known.astype(np.float32),
            traits.padded(has.indices.astype(np.int16), 0),
            traits.padded((1 / expected).astype(np.float32), 0),
            np.minimum(appeal, TOP_HABIT),
            np.reshape(keeping, (-1, len(CONSISTENCIES))).T.astype(np.float32),
        )

    def _habit_shares(self, prior: Prior) -> np.ndarray:
        return np.array([shares(prior.get(name, FIELD_HABIT))[0] for name in self.traits.columns])

    def _believe(self, prior: Prior, sets: Sets) -> _Beliefs:
        matrix, field_count = sets.matrix(len(self.known)), len(self.traits.columns)
        seen, filled = matrix @ self.surprises, (matrix @ self.known).ravel()
        owners, trait = np.repeat(np.arange(len(sets)), np.diff(seen.indptr)), seen.indices
        field = self.traits.fields[trait]
        cells, counts = owners * field_count + field, np.ascontiguousarray(seen.data.real)
        habitual, keeping = self._habit_shares(prior), self.keeping.take(field, axis=1)
        chance = (habitual[self.traits.fields] * self.appeal).astype(np.float32)[trait]
        log_lapse = np.log1p(-self.keeping).take(field, axis=1)
        log_fit = counts * np.log1p(keeping * np.expm1(seen.data.imag / counts)) + (filled[cells] - counts) * log_lapse
        # A habit in a value never seen has lapsed every time.
        all_lapsed = np.exp(np.tile(np.log1p(-self.keeping), len(sets)) * filled)
        fit = chance * np.exp(np.minimum(log_fit, 600), dtype=float)
        seen_chance = np.bincount(cells, chance, len(filled))
        total_chance = np.tile(habitual * np.bincount(self.traits.fields, self.appeal, field_count), len(sets))
        unseen = np.maximum(total_chance - seen_chance, 0)
        evidence = 1 - np.minimum(total_chance, 0.999) + unseen * all_lapsed + _by_cell(cells, fit, len(filled))
        against, log_evidence = evidence.take(cells, axis=1), np.log(evidence)
        if self.traits.is_list.any():
            codes, lists = np.flatnonzero(self.traits.is_list[field]), np.tile(self.traits.is_list, len(sets))
            against[:, codes] = of_codes = 1 - chance[codes] + fit[:, codes]
            in_lists = _by_cell(cells[codes], np.log(of_codes), len(filled)) - unseen * (1 - all_lapsed)
            log_evidence = np.where(lists, in_lists, log_evidence)
        by_set = log_evidence.reshape(len(keeping), len(sets), field_count) @ np.ones(field_count)
        consistency = posterior(by_set.astype(np.float32), prior["consistency"])
        return _Beliefs(
            owners, trait, (fit / against).astype(np.float32) * consistency.take(owners, axis=1), consistency
        )

    def _terms(self, prior: Prior, trials: Trials) -> tuple[np.ndarray, np.ndarray]:
        """For each trial, what each field would say if nothing in it matched, and what each trait adds to that."""
        beliefs, set_count = self._believe(prior, trials.sets), len(trials.sets)
        field, field_count = self.traits.fields[beliefs.traits], len(self.traits.columns)
        repeats = (beliefs.is_habit * self.keeping.take(field, axis=1)).sum(axis=0)
        cells, in_list = beliefs.owners * field_count + field, self.traits.is_list[field]
        totals = np.bincount(cells, np.where(in_list, np.log1p(-repeats), repeats), set_count * field_count)
        gains = np.zeros((set_count, len(self.appeal)), np.float32)
        gains[beliefs.owners, beliefs.traits] = repeats / (1 - np.where(in_list, repeats, totals[cells]))
        if self.within.nnz:
            gains[:, : self.within.shape[0]] += gains[:, self.within.shape[0] :] @ self.within.T
        totals = totals.reshape(set_count, field_count).astype(np.float32)
        log_misses = np.where(self.traits.is_list, totals, np.log1p(-totals))
        gained = gains.take(self.slots.take(trials.crimes, axis=0) + (trials.which * len(self.appeal))[:, None])
        return (
            log_misses.take(trials.which, axis=0) * self.known.take(trials.crimes, axis=0),
            np.log1p(gained * self.rarities.take(trials.crimes, axis=0)),
        )

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """How much likelier each crime's M.O. is in the series than in the background."""
        if not len(self.appeal):
            return np.zeros(len(trials.crimes), np.float32)
        misses, gains = self._terms(prior, trials)
        return np.einsum("ij->i", misses) + np.einsum("ij->i", gains)

    def log_ratios_by_field(self, prior: Prior, trials: Trials) -> dict[str, np.ndarray]:
        """The same, column by column."""
        if not len(self.appeal):
            return {}
        misses, gains = self._terms(prior, trials)
        fields = self.traits.fields[self.slots[trials.crimes]]
        return {name: misses[:, f] + (gains * (fields == f)).sum(axis=1) for f, name in enumerate(self.traits.columns)}

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """How consistent these series are, and how many have a habit in each field."""
        if not len(self.appeal):
            return {}
        beliefs, field_count = self._believe(prior, sets), len(self.traits.columns)
        field, is_habit = self.traits.fields[beliefs.traits], beliefs.is_habit.sum(axis=0)
        found = np.bincount(field, is_habit, field_count)
        # Only values that were seen count, so set them against how often a habit would have been seen.
        filled = sets.matrix(len(self.known)) @ self.known
        visible = (beliefs.consistency[:, :, None] * (1 - (1 - self.keeping[:, None]) ** filled)).sum(axis=(0, 1))
        per_series = np.maximum(np.bincount(self.traits.fields, self.appeal, field_count), 1)
        habitual = np.minimum(found / per_series, visible)
        counts = dict(zip(self.traits.columns, np.column_stack([habitual, visible - habitual]), strict=True))
        return counts | {"consistency": beliefs.consistency.sum(axis=1)}


def _by_cell(cells: np.ndarray, values: np.ndarray, cell_count: int) -> np.ndarray:
    return np.array([np.bincount(cells, row, cell_count) for row in values])

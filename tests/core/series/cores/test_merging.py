import numpy as np
import pytest

from core.series.cores import merging
from core.series.cores.enumeration import Cores
from core.series.cores.merging import Pattern, best_disjoint, merge_cores, series_of


def cores_of(*cores):
    rows, defining = zip(*cores, strict=True)
    return Cores(np.array(rows), np.array(defining), np.full(len(rows), 0.6))


def breadth_first(cores, d):
    """The paper's Algorithm 1, taken literally."""
    candidates = [
        (frozenset(rows), bits) for rows, bits in zip(cores.rows.tolist(), cores.defining.tolist(), strict=True)
    ]
    active, seen, maximal = list(candidates), set(candidates), set()
    for crimes, features in active:
        merges = {
            (crimes | rows, features & bits)
            for rows, bits in candidates
            if crimes & rows and (features & bits).bit_count() >= d
        } - {(crimes, features)}
        active += merges - seen
        seen |= merges
        if not merges:
            maximal.add(crimes)
    return maximal


def largest(sets):
    return {one for one in sets if not any(one < other for other in sets)}


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_merging_gives_the_papers_largest_patterns(d, monkeypatch):
    monkeypatch.setattr(merging, "CORES_PER_BATCH", 12)
    rng = np.random.default_rng(d)
    for _ in range(60):
        cores = cores_of(*((np.sort(rng.choice(14, 3, replace=False)), rng.integers(64)) for _ in range(10)))
        cores = cores.with_at_least(d)
        patterns = merge_cores(cores, d)
        assert largest({frozenset(pattern.rows.tolist()) for pattern in patterns}) == largest(breadth_first(cores, d))
        assert all(pattern.shared.bit_count() >= d for pattern in patterns)


def test_a_pattern_follows_a_shifting_method_and_keeps_what_stays_the_same():
    shifting = cores_of(([0, 1, 2], 0b00111), ([2, 3, 4], 0b01011), ([4, 5, 6], 0b10011), ([6, 7, 8], 0b11100))
    longest = max(merge_cores(shifting, 2), key=lambda pattern: len(pattern.rows))
    assert (longest.rows.tolist(), longest.shared) == ([0, 1, 2, 3, 4, 5, 6], 0b11)


def test_a_weaker_pattern_loses_shared_crimes_or_is_dropped():
    strong, touching, copy = (
        Pattern(np.array(rows), np.full(len(rows), support))
        for rows, support in (([0, 1, 2, 3], 0.9), ([3, 4, 5, 6], 0.7), ([1, 2, 7, 8, 9], 0.6))
    )
    assert [kept.rows.tolist() for kept in best_disjoint([copy, touching, strong], 0.5)] == [[0, 1, 2, 3], [4, 5, 6]]


def test_a_member_held_only_by_a_weak_core_is_trimmed():
    cores = Cores(np.array([[0, 1, 2], [1, 2, 3], [2, 3, 4]]), np.ones(3, int), np.array([0.8, 0.8, 0.5]))
    assert [pattern.rows.tolist() for pattern in series_of(cores, 1, 0.5)] == [[0, 1, 2, 3]]

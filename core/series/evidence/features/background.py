"""Ordinary crime: how thick it lies round each incident, in space and in time. A series has to beat this."""

import numpy as np
from scipy.spatial import KDTree

from core.series.evidence import parameters
from core.series.evidence.sets import blocks
from core.timing.as_of import covered


def falloff(squared_spreads_away: np.ndarray) -> np.ndarray:
    """Student's kernel with four degrees of freedom, 1 at its centre."""
    root = 4 / (4 + squared_spreads_away)
    return root * root * root


def luck(keys: np.ndarray, turn: int = 0) -> np.ndarray:
    """A number from 0 to 1 that depends only on a crime's key and the turn, so other crimes never change it."""
    mixed = keys + np.uint64(turn * 0x9E3779B97F4A7C15 % 2**64)  # SplitMix64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


def cell_ids(points: np.ndarray) -> np.ndarray:
    """One number, from 0, for each distinct row of whole coordinates."""
    whole = points.astype(np.int64)
    return np.unique(whole[:, 0] * (1 << 31) + whole[:, 1], return_inverse=True)[1]


def areas_of(points_m: np.ndarray, at_most: int) -> np.ndarray:
    """Compact areas of about equal numbers of crimes, numbered so that close numbers lie close together."""
    order = KDTree(points_m, leafsize=max(at_most // 2, 1)).indices
    count = 1 << (-(-len(order) // at_most) - 1).bit_length()
    areas = np.empty(len(order), int)
    areas[order] = np.arange(len(order)) * count // len(order)
    return areas


def _crimes_within(points_m: np.ndarray, spread_m: float) -> np.ndarray:
    """The kernel-weighted count round each crime: of all others, and of those in the other half of the period.

    Crimes are pooled in cells one spread wide.
    """
    cells, late = cell_ids(np.floor(points_m / spread_m)), np.arange(len(points_m)) >= len(points_m) / 2
    counts = np.bincount(cells)
    centres = np.column_stack([np.bincount(cells, axis) / counts for axis in points_m.T]) / spread_m
    halves = np.array([np.bincount(cells, half, len(counts) + 1) for half in (late, ~late)])
    tree, totals = KDTree(centres), np.empty((2, len(counts)))
    for block in blocks(len(counts), 20_000):
        distances, found = tree.query(centres[block], 36, distance_upper_bound=5)
        totals[:, block] = (falloff(distances**2) * halves.take(found, axis=1)).sum(axis=2)
    return np.array([totals.sum(axis=0)[cells] - 1, totals[late.astype(int), cells]])


def shares_within(points_m: np.ndarray) -> np.ndarray:
    """For each spread and crime (in order of time), the share of all crime under the kernel.

    A thin count leans on the next spread up, the less so the more crime clumps at that scale. Only clumps seen in
    both halves of the period count towards that, as a series makes a passing clump of its own.
    """
    area_ratio = (parameters.SPREADS_M[1] / parameters.SPREADS_M[0]) ** 2
    counts = np.array([_crimes_within(points_m, float(spread)) for spread in parameters.SPREADS_M])
    counts[-1] += 1
    for level in range(len(parameters.SPREADS_M) - 2, -1, -1):
        expected = counts[level + 1] / area_ratio
        thin = 1 / (1 + expected[0]) ** 2
        lean = max(
            parameters.SMOOTHING / max((thin @ counts[level, 1]) / (thin @ expected[1]) - 1, parameters.LEAST_CLUMPING),
            1,
        )
        counts[level] = expected * (counts[level] + lean) / (expected + lean)
    return (counts[:, 0] / len(points_m)).astype(np.float32)


def shares_at_address(addresses: np.ndarray) -> np.ndarray:
    """The chance that an ordinary crime falls at each crime's address, from the others there (absolute discounting)."""
    counts = np.bincount(addresses)
    once, twice = (counts == 1).sum(), (counts == 2).sum()
    return (np.maximum(counts[addresses] - 1, 1) - min(once / (once + 2 * twice + 1), parameters.MOST_DISCOUNT)) / len(
        addresses
    )


def _wave(days: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last day of the run of ascending `days` round each moment."""
    span = min(2 * parameters.WAVE_CRIMES, len(days) - 1)
    first = np.clip(np.searchsorted(days, at) - parameters.WAVE_CRIMES, 0, len(days) - 1 - span)
    half = parameters.SHORTEST_WAVE_DAYS / 2
    return np.minimum(days[first], at - half), np.maximum(days[first + span], at + half)


def _per_day(days: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    crimes = np.searchsorted(days, last, "right") - np.searchsorted(days, first)
    open_days = np.minimum(last, days[-1] + 0.5) - np.maximum(first, days[0] - 0.5)
    return np.maximum(crimes, 1) / open_days


def daily_rates(points_m: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Crimes a day in the whole file if everywhere were as busy as each crime's region then was, and its surge.

    A day far busier than one offender would make it (a riot, a default date) is its own background. The surge is
    how many times the usual that day's crimes are, or 1 on an ordinary day.
    """
    days = np.clip(days, *covered(days))  # One mistyped year would make the last weeks look quiet, and so a series.
    everywhere, rates, surges = np.sort(days), np.empty(len(days)), np.empty(len(days))
    regions = areas_of(points_m, parameters.REGION_CRIMES)
    for rows in np.split(np.argsort(regions, kind="stable"), np.cumsum(np.bincount(regions))[:-1]):
        at = days[rows]
        here = np.sort(at)
        wave = _wave(here, at)
        usual = _per_day(here, *wave) * _per_day(everywhere, *_wave(everywhere, at)) / _per_day(everywhere, *wave)
        surge = _per_day(here, at - 0.5, at + 0.5) - parameters.SURGE_SIGMAS * np.sqrt(usual) - parameters.SPREE_CRIMES
        rates[rows] = np.maximum(usual, surge) * len(days) / len(rows)
        surges[rows] = np.maximum(surge / usual, 1)
    return rates, surges if np.mean(surges > 1) < parameters.MOST_SURGING else np.ones(len(days))

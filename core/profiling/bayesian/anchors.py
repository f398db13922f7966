"""Ways of dividing the sites among one, two or three anchors."""

from dataclasses import dataclass
from math import factorial, lgamma

import numpy as np

from core.profiling.parameters import ANCHOR_EVENNESS, HOME_AFTER_MOVE

_STARTS = 16


@dataclass(frozen=True, eq=False)
class Split:
    """`shares` has a row per anchor: its share in each site. `density` is a rough fit per m² at each site."""

    shares: np.ndarray
    centres: np.ndarray
    density: np.ndarray
    moved_on_day: float | None = None

    def log_prior(self, weights: np.ndarray) -> float:
        """The probability of all the divisions that these shares stand for, given the number of anchors."""
        counts, anchors = self.shares @ weights, len(self.shares)
        if self.moved_on_day is not None:
            return -np.log(max(counts.sum() - 1, 1))
        entropy = -(self.shares * np.log(np.maximum(self.shares, 1e-12))).sum(0) @ weights
        dirichlet = sum(lgamma(count + ANCHOR_EVENNESS) - lgamma(ANCHOR_EVENNESS) for count in counts)
        dirichlet += lgamma(anchors * ANCHOR_EVENNESS) - lgamma(counts.sum() + anchors * ANCHOR_EVENNESS)
        return entropy + dirichlet + np.log(factorial(anchors))

    def home_shares(self, weights: np.ndarray) -> np.ndarray:
        """How likely each anchor is to be the home: the one with more crimes, or the later."""
        if self.moved_on_day is not None:
            return HOME_AFTER_MOVE
        counts = (self.shares @ weights + 0.1) ** 2
        return counts / counts.sum()


def _fitted(
    points: np.ndarray, weights: np.ndarray, shares: np.ndarray, free: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Student's t mixtures with one scale, by expectation-maximisation from many starts (the first axis) at once."""
    trust, least_m2 = np.ones_like(shares), 100 + (np.median(np.hypot(*(points - np.median(points, 0)).T)) / 50) ** 2
    for _ in range(12):
        pull = shares * weights * trust + 1e-12
        centres = pull @ points / pull.sum(2, keepdims=True)
        squares_m2 = (points[:, 0] - centres[..., :1]) ** 2 + (points[:, 1] - centres[..., 1:]) ** 2
        variance = (pull * squares_m2).sum((1, 2), keepdims=True) / (2 * pull.sum((1, 2), keepdims=True)) + least_m2
        trust = 5 / (3 + squares_m2 / variance)
        density = (0.6 * trust) ** 2.5 / (2 * np.pi * variance)
        joint = density * ((shares @ weights + 1)[..., None] / (weights.sum() + shares.shape[1]) if free else shares)
        shares = joint / joint.sum(1, keepdims=True) if free else shares
    return shares, centres, joint.sum(1)


def by_place(points: np.ndarray, weights: np.ndarray, anchors: int, most: int) -> list[Split]:
    """The best few different divisions among this many anchors."""
    random = np.random.default_rng(0)
    gaps_m = np.ones((_STARTS if anchors > 1 else 1, 1, len(points)))
    for anchor in range(anchors):
        seeds = (gaps_m.min(1) * weights / random.exponential(size=gaps_m[:, 0].shape)).argmax(1)
        to_seed_m = np.linalg.norm(points - points[seeds, None], axis=2)[:, None]
        gaps_m = np.concatenate([gaps_m, to_seed_m], 1) if anchor else to_seed_m
    start = (gaps_m.argmin(1)[:, None] == np.arange(anchors)[:, None]).astype(float)
    shares, centres, density = _fitted(points, weights, start, free=True)
    splits: list[Split] = []
    for fit in np.argsort(-np.log(density) @ weights, kind="stable"):
        # Divisions that overlap would count the same explanation twice.
        if all(abs(shares[fit][:, None] - split.shares).sum(2).min(1).max() > 1.5 for split in splits):
            splits.append(Split(shares[fit], centres[fit], density[fit]))
    return splits[:most]


def by_date(points: np.ndarray, weights: np.ndarray, days: np.ndarray, most: int) -> list[Split]:
    """The best few dates for a move, with two dated crimes or more on each side. Undated ones go to either."""
    dated = np.sort(days[~np.isnan(days)])
    cuts = np.unique(((dated[1:] + dated[:-1]) / 2)[1:-1][np.diff(dated)[1:-1] >= 1])
    if not len(cuts):
        return []
    later = np.where(np.isnan(days), 0.5, days > cuts[:, None])
    shares, centres, density = _fitted(points, weights, np.stack([1 - later, later], 1), free=False)
    best = np.argsort(-np.log(density) @ weights, kind="stable")[:most]
    return [Split(shares[cut], centres[cut], density[cut], float(cuts[cut])) for cut in best]

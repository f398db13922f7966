"""The Bayesian models: weigh every hypothesis on a coarse grid, then the plausible ones on a fine one."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.geography.grid import Grid, Marginal, resample
from core.geography.layers import Layers
from core.profiling import parameters
from core.profiling.bayesian.homes import HomePrior, home_prior
from core.profiling.bayesian.hypotheses import Hypothesis, Places, behaviour_prior, hypotheses_of
from core.profiling.bayesian.likelihood import WeighedHypothesis, ring_density, weigh
from core.profiling.decay import Kernels, kernels_for
from core.profiling.settings import ProfileSettings
from core.profiling.sites import FARTHEST_M, Sites
from core.profiling.surface import Surface
from core.profiling.travel.distances import Plane, Travel, Trips

SCOUT_SIDE, FIT_SIDE, SURFACE_SIDE = 22, 52, 200
MOST_HYPOTHESES = 14
EDGE_PROBABILITY = 1e-3
_SCOUT_CURVES = ("exponential_trips", "lognormal", "normal")


@dataclass(frozen=True, eq=False)
class Posterior:
    """Hypotheses weighed on one grid.

    `probabilities` gives each fit's, by kernel, with a commuter's included. `home` is the density before the prior.
    """

    places: Places
    grid: Grid
    fits: list[WeighedHypothesis]
    probabilities: list[np.ndarray]
    commuter: float
    home: np.ndarray
    mass: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """Each fit's probability."""
        return np.array([part.sum() for part in self.probabilities])

    def surface(self, sites: Sites, prior: HomePrior, pooled: bool) -> Surface:
        """The smooth likelihood, interpolated, times the prior in full detail."""
        home, mass = self.home / self.home.max(), self.mass
        if pooled:
            homes, (near_sites, share) = prior(self.grid, 3).ravel() * self.grid.areas_m2.ravel(), self._near_sites()
            home = (1 - share) * home / (home @ homes) + share * near_sites / (near_sites @ homes)
            mass = home * homes
        grid = Grid.graded(*self.grid.marginals(mass), SURFACE_SIDE)
        log_home = np.log(np.maximum(home / home.max(), 1e-25)).reshape(self.grid.shape)
        home = np.exp(resample(log_home, self.grid.x, self.grid.y, grid.x, grid.y))
        density = home * prior(grid, 1)
        return Surface.normalised(sites.projection, grid, _blunted(density, grid) if pooled else density)

    def _near_sites(self) -> tuple[np.ndarray, float]:
        """A hedge against every hypothesis being wrong, and its share: the home is simply near one of the crimes.

        Unmapped patches of opportunity mislead the hypotheses, and the more so the more sites there are to be sure on.
        """
        hypotheses, places = [fit.hypothesis for fit in self.fits], self.places
        weights = places.weights * (self.shares @ [s.split.home_shares(s.weights) @ s.split.shares for s in hypotheses])
        near_m = parameters.HEDGE_SPREADS * places.spread_m
        squares = (Plane().distances_m(self.grid.points, places.points) / near_m) ** 2
        unmapped = self.shares @ [isinstance(hypothesis.travel, Plane) for hypothesis in hypotheses]
        half_at = np.interp(unmapped, [0, 1], parameters.HEDGE_HALF_AT_SITES)
        more = parameters.MORE_HEDGE / (1 + (half_at / places.weights.sum()) ** parameters.HEDGE_STEEPNESS)
        share = parameters.LEAST_HEDGE * unmapped + more
        return (1 + squares) ** -parameters.HEDGE_TAIL @ weights, share * max(1 - self.commuter, 0)


def _blunted(density: np.ndarray, grid: Grid) -> np.ndarray:
    """The same search order, with the peak pressed down until no city block holds half of the probability."""
    blunt = density
    for _ in range(12):
        ceiling = 0.5 * np.vdot(blunt, grid.areas_m2) / parameters.LEAST_HALF_M2
        blunt = density / np.sqrt(1 + (density / ceiling) ** 2)
    return blunt


def infer(sites: Sites, settings: ProfileSettings, layers: Layers, prior: HomePrior | None = None) -> Posterior:
    """The posterior over hypotheses, kernels and the home."""
    prior = prior or home_prior(sites, layers)
    places = Places.of(sites, fold_repeats=behaviour_prior(settings.return_visits, 1, settings) > 0)
    hypotheses, kernels = hypotheses_of(places, sites, settings, layers), _plausible(kernels_for(settings), places)
    commuter = behaviour_prior(settings.commuter, settings.priors.commuter, settings)
    scouts = _scouts(kernels)
    scale_m = max(places.spread_m, parameters.SHORTEST_COMMUTE_M, settings.reach_m or 0, settings.buffer_m or 0)
    half_m, scouted = (
        np.ptp(places.points, axis=0).max() + 20 * scale_m,
        [(hypothesis, scouts) for hypothesis in hypotheses],
    )
    while True:
        around = _around(places, min(half_m, 2 * FARTHEST_M))
        rough = _weighed(scouted, places, Grid.graded(*around, SCOUT_SIDE), prior, commuter)
        if _near_edge(rough) < EDGE_PROBABILITY or half_m > 2 * FARTHEST_M:
            break
        half_m *= 2
    x, y = (seen.blended(guess, 0.15) for seen, guess in zip(rough.grid.marginals(rough.mass), around, strict=True))
    return _weighed(_shortlist(rough, kernels), places, Grid.graded(x, y, FIT_SIDE), prior, commuter)


def _plausible(kernels: Kernels, places: Places) -> Kernels:
    """Those whose reach lies between the sites' spacing and their extent."""
    gaps_m = np.sort(Plane().distances_m(places.points, places.points), axis=1)
    least_m = min(np.median(gaps_m[:, min(2, len(gaps_m) - 1)]), places.spread_m) / 3
    most_m = max(3 * np.median(gaps_m[:, int(0.7 * len(gaps_m))]), 2 * kernels.buffer_m.min())
    inside = (kernels.reach_m >= min(least_m, kernels.reach_m.max())) & (kernels.reach_m <= max(most_m, 30))
    return kernels.take(inside) if inside.any() else kernels


def _scouts(kernels: Kernels) -> Kernels:
    """A few kernels that stand in for all while the hypotheses are sifted."""
    usual = np.isin(kernels.curve, _SCOUT_CURVES) & (kernels.buffer_m == kernels.buffer_m.min())
    return kernels.take(usual) if usual.any() else kernels


def _around(places: Places, half_m: float) -> tuple[Marginal, Marginal]:
    """A first guess at where detail is needed: among the sites."""
    gaps_m = np.sort(Plane().distances_m(places.points, places.points), axis=1)
    scales_m = np.clip(0.5 * gaps_m[:, max(len(gaps_m) // 4, 2)], 10, places.spread_m)
    middle = (places.points.min(0) + places.points.max(0)) / 2
    x, y = (Marginal.around(places.points[:, i], scales_m, middle[i] - half_m, middle[i] + half_m) for i in (0, 1))
    return x, y


def _near_edge(posterior: Posterior) -> float:
    """The probability in the outer tenth of the grid, all round."""
    inner = 0.0
    for marginal in posterior.grid.marginals(posterior.mass):
        ends = np.interp([0.05, 0.95], [0, 1], marginal.positions[[0, -1]])
        inner += np.diff(np.interp(ends, marginal.positions, marginal.share_below))[0]
    return 2 - inner


def _shortlist(rough: Posterior, kernels: Kernels) -> list[tuple[Hypothesis, Kernels]]:
    """The likeliest hypotheses, each with the reaches that suit it. Each also stands for its nearest kin left out."""
    shares = rough.shares
    kin: dict[tuple[int, bool, str, bool, int], list[int]] = {}
    for number in np.argsort(-shares, kind="stable"):
        hypothesis = rough.fits[number].hypothesis
        key = (
            len(hypothesis.split.shares),
            hypothesis.split.moved_on_day is None,
            hypothesis.travel.name,
            not hypothesis.returns.step_m,
            hypothesis.returns.grounds,
        )
        kin.setdefault(key, []).append(number)
    chosen = []
    for family in kin.values():
        if (total := shares[family].sum()) < 0.004:
            continue
        kept = [number for number in family[: int(total * MOST_HYPOTHESES) + 1] if shares[number] > 0.002 * total]
        for number in kept:
            fit, by_kernel = rough.fits[number], rough.probabilities[number]
            reaches_m = fit.kernels.reach_m[by_kernel >= 0.01 * by_kernel.max()]
            suited = kernels.take((kernels.reach_m > reaches_m.min() / 1.4) & (kernels.reach_m < reaches_m.max() * 1.4))
            log_prior = fit.hypothesis.log_prior + np.log(total / shares[kept].sum())
            chosen.append((replace(fit.hypothesis, log_prior=log_prior), suited))
    return chosen


def _weighed(
    hypotheses: list[tuple[Hypothesis, Kernels]], places: Places, grid: Grid, prior: HomePrior, commuter: float
) -> Posterior:
    areas_m2, homes = grid.areas_m2.ravel(), prior(grid, 3).ravel()

    @cache
    def trips(travel: Travel) -> Trips:
        return travel.trips(grid.points, places.points)

    fits = [weigh(hypothesis, trips(hypothesis.travel), kernels, areas_m2, homes) for hypothesis, kernels in hypotheses]
    log_scale = max(fit.log_scale for fit in fits)
    scales = np.exp([fit.log_scale - log_scale for fit in fits])
    home = (1 - commuter) * scales @ np.array([fit.home for fit in fits])
    away = [scale * commuter * fit.centred * fit.kernels.commuter_odds for fit, scale in zip(fits, scales, strict=True)]
    rings = np.array([_commutes(fit, part, grid) for fit, part in zip(fits, away, strict=True)])
    home = home + np.array([part.sum() for part in away]) @ rings
    away = [part * settled for part, settled in zip(away, rings @ (homes * areas_m2), strict=True)]
    local = [scale * (1 - commuter) * fit.by_kernel for fit, scale in zip(fits, scales, strict=True)]
    mass = home * homes * areas_m2 + 1e-300
    total = mass.sum()
    probabilities = [(near + far) / total for near, far in zip(local, away, strict=True)]
    commuted = float(sum(part.sum() for part in away) / total)
    return Posterior(places, grid, fits, probabilities, commuted, home, mass / total)


def _commutes(fit: WeighedHypothesis, by_kernel: np.ndarray, grid: Grid) -> np.ndarray:
    """The density of a commuter's home: a wide ring around one hunting ground, or where the rings of several meet."""
    reach_m = np.exp((by_kernel + 1e-300) @ np.log(fit.kernels.reach_m) / (by_kernel + 1e-300).sum())
    distances_m = Plane().distances_m(grid.points, fit.centres @ grid.points).astype(float)
    density = (
        ring_density(distances_m, np.hypot(reach_m, parameters.SHORTEST_COMMUTE_M), parameters.COMMUTE).prod(1) + 1e-300
    )
    return density if len(fit.centres) == 1 else density / (density @ grid.areas_m2.ravel())

"""Where the next crime is likely, and how that forecast would have done on the series so far."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.geography.grid import Grid, Marginal, resample
from core.geography.layers import Layers
from core.geography.population import habitable
from core.profiling.bayesian.likelihood import WeighedHypothesis
from core.profiling.bayesian.posterior import SURFACE_SIDE, Posterior, infer
from core.profiling.decay import step_density
from core.profiling.engine import DEFAULTS, layers_in_use
from core.profiling.parameters import DETOUR
from core.profiling.settings import ProfileSettings
from core.profiling.sites import FEWEST_SITES, Sites
from core.profiling.surface import Surface
from core.profiling.travel.distances import BINS_M, Plane
from core.progress import Progress, silent
from core.timing.parameters import FORECAST_SHARE
from core.timing.tempo import tempo_of

MOST_TRIALS = 8
_ANCHOR_DRAWS = 16
_SAME_PLACE_M = 25.0


@dataclass(frozen=True)
class BackTest:
    """Each of the latest crimes forecast from those before it: how many fell in each region, and in the time window."""

    trials: int
    hits_50: int
    hits_90: int
    time_hits: int

    def describe(self) -> str:
        return (
            f"Forecast from the crimes before each, {self.hits_50} of the last {self.trials} fell in the 50% region, "
            f"{self.hits_90} in the 90% region, and {self.time_hits} came by their {FORECAST_SHARE:.0%} date."
        )


def next_crime(sites: Sites, settings: ProfileSettings = DEFAULTS, layers: Layers | None = None) -> Surface:
    """The posterior predictive: a fresh trip from wherever the anchor may be, or a return. Rossmo's has none."""
    # With no favoured direction the anchor is the middle of the offender's range, which is what a forecast needs.
    model = "auto" if settings.model == "rossmo" else settings.model
    settings = replace(settings, model=model, priors=replace(settings.priors, direction=0))
    sites, layers = sites.for_profiling(), layers_in_use(settings, layers)
    posterior = infer(sites, settings, layers)
    places, edges = posterior.places, (posterior.grid.x_edges, posterior.grid.y_edges)
    scales_m = np.full(len(places.points), places.spread_m / 3)
    x, y = (Marginal.around(places.points[:, i], scales_m, edges[i][0], edges[i][-1]) for i in (0, 1))
    coarse, grid = Grid.graded(x, y, SURFACE_SIDE // 3), Grid.graded(x, y, SURFACE_SIDE)
    trips = sum(
        _fresh_trips(fit, shares, posterior, coarse)
        for fit, shares in zip(posterior.fits, posterior.probabilities, strict=True)
        if shares.sum() > 0.002
    )
    density = np.exp(resample(np.log(trips).reshape(coarse.shape), coarse.x, coarse.y, grid.x, grid.y))
    density += _returns(posterior, grid)
    # Crimes happen in parks, but not on the water.
    dry = habitable({kind: layer for kind, layer in layers.items() if kind == "water"}, sites.projection, grid)
    return Surface.normalised(sites.projection, grid, density * dry if dry.any() else density)


def _fresh_share(fit: WeighedHypothesis, posterior: Posterior) -> float:
    places = posterior.places
    return float(places.weights @ fit.hypothesis.returns.fresh / (places.weights.sum() + places.repeats))


def _fresh_trips(fit: WeighedHypothesis, kernel_shares: np.ndarray, posterior: Posterior, grid: Grid) -> np.ndarray:
    """One hypothesis's part of the density, over evenly drawn anchors. Street distance is a straight detour."""
    hypothesis = fit.hypothesis
    plane, detour = (hypothesis.travel, 1.0) if isinstance(hypothesis.travel, Plane) else (Plane(), DETOUR)
    log_density = np.log(kernel_shares @ np.exp(fit.kernels.log_density.astype(float)) * detour**2 / plane.ground_share)
    where = (hypothesis.split.home_shares(hypothesis.weights) @ fit.centres).cumsum()
    drawn = np.searchsorted(where, where[-1] * (np.arange(_ANCHOR_DRAWS) + 0.5) / _ANCHOR_DRAWS)
    distances_m = detour * plane.distances_m(grid.points, posterior.grid.points[drawn])
    density = np.exp(np.interp(np.log(distances_m + 1), np.log(BINS_M), log_density)).mean(1)
    return _fresh_share(fit, posterior) * density


def _returns(posterior: Posterior, grid: Grid) -> np.ndarray:
    places = posterior.places
    shares = posterior.shares * [1 - _fresh_share(fit, posterior) for fit in posterior.fits]
    density = np.zeros(grid.shape)
    if shares.sum() > 1e-6:
        steps_m = [fit.hypothesis.returns.step_m or _SAME_PLACE_M for fit in posterior.fits]
        step_m = max(np.exp(shares @ np.log(steps_m) / shares.sum()), _SAME_PLACE_M)
        for (x_m, y_m), weight in zip(places.points, places.weights / places.weights.sum(), strict=True):
            density += weight * step_density(np.add.outer((grid.y - y_m) ** 2, (grid.x - x_m) ** 2), step_m)
    return shares.sum() * density


def back_test(
    sites: Sites, settings: ProfileSettings = DEFAULTS, layers: Layers | None = None, progress: Progress = silent
) -> BackTest | None:
    """None if no dated crime has three distinct sites before it. A forecast sees only strictly earlier crimes."""
    dated = sites.take(~np.isnat(sites.starts) & (sites.weights > 0))
    days = dated.days
    order = np.lexsort((dated.longitudes, dated.latitudes, days))[-MOST_TRIALS:]
    levels, on_time = [], 0
    for done, crime in enumerate(order):
        progress(done / len(order), "Forecasting earlier crimes")
        earlier = dated.take(days < days[crime])
        if earlier.distinct < FEWEST_SITES:
            continue
        levels.append(next_crime(earlier, settings, layers).level_at(dated.latitudes[crime], dated.longitudes[crime]))
        tempo = tempo_of(pd.DataFrame({"occurred_from": earlier.starts, "occurred_to": earlier.ends}))
        on_time += tempo is not None and dated.starts[crime].item().date() <= tempo.next_by
    if not levels:
        return None
    hits_50, hits_90 = (int((np.array(levels) <= level).sum()) for level in (0.5, 0.9))
    return BackTest(len(levels), hits_50, hits_90, on_time)

"""Leave-one-out: which crime moves the profile most."""

import numpy as np
import pandas as pd

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.engine import DEFAULTS, profile
from core.profiling.settings import ProfileSettings
from core.profiling.sites import Sites
from core.profiling.surface import Surface
from core.progress import Progress, silent

MOST_SITES = 100


def leave_one_out(
    sites: Sites, settings: ProfileSettings = DEFAULTS, layers: Layers | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """For each site, how far the peak moves without it (`shift_m`) and the share of the surface that does (`change`).

    Both are missing for a site without which there is no profile.
    """
    if len(sites) > MOST_SITES:
        raise InputError(f"Leave-one-out takes at most {MOST_SITES} sites, not {len(sites):,}; switch some off.")
    whole, rows = profile(sites, settings, layers).surface, []
    for site in range(len(sites)):
        progress(site / len(sites), f"Leaving out crime {site + 1} of {len(sites)}")
        try:
            without = profile(sites.take(np.arange(len(sites)) != site), settings, layers).surface
        except InputError:
            rows.append((np.nan, np.nan))
        else:
            rows.append(_difference(whole, without))
    return pd.DataFrame(rows, columns=["shift_m", "change"])


def _difference(whole: Surface, other: Surface) -> tuple[float, float]:
    x_m, y_m = whole.projection.to_metres(*np.transpose([whole.peak, other.peak]))
    if other.projection == whole.projection:
        density = other.density_in_metres(*whole.grid.points.T)
    else:
        density = other.density_at(*whole.to_degrees(whole.grid.points))
    shared = np.minimum(whole.density.ravel(), density) @ whole.grid.areas_m2.ravel() / 1e6
    return float(np.hypot(x_m[0] - x_m[1], y_m[0] - y_m[1])), float(np.clip(1 - shared, 0, 1))

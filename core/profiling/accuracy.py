"""How well each model finds the anchors of solved series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.centres import mean_centre
from core.profiling.engine import profile
from core.profiling.rossmo import hunting_area
from core.profiling.scoring import score_anchor
from core.profiling.settings import MODELS, ProfileSettings
from core.profiling.sites import SolvedSeries
from core.progress import Progress, silent

MODEL_LABELS = MODELS | {"centre": "Circles around the mean centre"}
# No search is smaller than a few houses, so one lucky hit cannot swing a geometric mean.
LEAST_SEARCH_KM2 = 0.001


@dataclass(frozen=True, eq=False)
class Accuracy:
    """A row per series and model. `level` is missing for the models that give no probability."""

    cases: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Per model: the geometric mean search area, against Rossmo's, and how often each region held the anchor."""
        level = self.cases["level"].astype(float)
        cases = self.cases.assign(
            log_km2=np.log(self.cases["searched_km2"].clip(lower=LEAST_SEARCH_KM2)),
            inside_50=(level <= 0.5).astype(float).where(level.notna()),
            inside_90=(level <= 0.9).astype(float).where(level.notna()),
        )
        models = cases.groupby("model", sort=False)
        search_km2 = np.exp(models["log_km2"].mean())
        columns = {
            "series": models.size(),
            "search_km2": search_km2,
            "times_smaller": search_km2["rossmo"] / search_km2,
            "inside_50": models["inside_50"].mean(),
            "inside_90": models["inside_90"].mean(),
            "median_error_m": models["error_m"].median(),
        }
        return pd.DataFrame(columns).reset_index()

    def curves(self) -> pd.DataFrame:
        """Search-cost curves: the share of anchors found within each area searched."""
        cases = self.cases.sort_values("searched_km2", kind="stable", ignore_index=True)
        found = cases.groupby("model")["searched_km2"].rank(method="first", pct=True)
        return cases[["model"]].assign(
            searched_km2=cases["searched_km2"].clip(lower=LEAST_SEARCH_KM2), share_found=found
        )


def measure_accuracy(
    solved: Sequence[SolvedSeries], layers: Layers | None = None, progress: Progress = silent
) -> Accuracy:
    """Every model at its defaults. Calibrated priors are not used, since they were fitted to these same cases."""
    if not solved:
        raise InputError("No solved series has an anchor and three distinct sites; load the offenders' addresses.")
    rows = []
    for done, series in enumerate(solved):
        progress(done / len(solved), f"Profiling solved series {done + 1} of {len(solved)}")
        for model in MODELS:
            surface = profile(series.sites, ProfileSettings(model=model), layers).surface
            score = score_anchor(surface, series.sites, series.latitude, series.longitude)
            level = score.level if surface.is_probability else np.nan
            rows.append((series.name, model, score.searched_km2, score.hit_score, score.error_m, level))
        rows.append((series.name, "centre", *_circling(series), np.nan))
    return Accuracy(pd.DataFrame(rows, columns=["series", "model", "searched_km2", "hit_score", "error_m", "level"]))


def _circling(series: SolvedSeries) -> tuple[float, float, float]:
    sites = series.sites
    x_m, y_m = sites.projection.to_metres(*np.transpose([mean_centre(sites), (series.latitude, series.longitude)]))
    error_m = float(np.hypot(x_m[0] - x_m[1], y_m[0] - y_m[1]))
    circle_m2 = np.pi * error_m**2
    return circle_m2 / 1e6, min(circle_m2 / hunting_area(sites).areas_m2.sum(), 1.0), error_m

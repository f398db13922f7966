"""The paper's pipeline, and its baselines, from incidents to ranked candidates."""

from collections.abc import Sequence

from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.cores.baselines import cluster_baseline
from core.series.cores.enumeration import enumerate_cores
from core.series.cores.growth import grow
from core.series.cores.merging import Pattern, series_of
from core.series.cores.model import compare, model_of
from core.series.cores.parameters import MIDDLING_FIT_STRENGTH, MIDDLING_STRENGTH
from core.series.settings import DetectionSettings


def candidates_of(
    patterns: Sequence[Pattern], threshold: float, incidents: Incidents, middling: float = MIDDLING_STRENGTH
) -> list[Candidate]:
    """Patterns, strongest first. Their confidence is a rank score between 0 and 1, not a probability."""
    ids = incidents.table["incident_id"].to_numpy()
    return [
        Candidate(tuple(ids[pattern.rows]), 1 - 1 / (1 + pattern.strength(threshold) / middling))
        for pattern in sorted(patterns, key=lambda pattern: -pattern.strength(threshold))
    ]


def find_candidates(incidents: Incidents, settings: DetectionSettings, progress: Progress = silent) -> list[Candidate]:
    """Run "cores", "hac" or "nn"."""
    if len(incidents.located()) < 3:
        return []
    progress(0, "Comparing nearby crimes")
    comparisons = compare(incidents)
    model = model_of(comparisons, settings)
    if settings.method != "cores":
        progress(0.3, "Clustering")
        patterns, cut = cluster_baseline(
            comparisons, model.rule.weights, settings.method, settings.linkage, settings.threshold
        )
        return candidates_of(patterns, cut, model.incidents)
    if settings.solver == "ilp":
        from core.series.cores.ilp import solve_for_cores

        cores = solve_for_cores(model.graph, model.rule, part_of(progress, 0.05, 0.95))
    else:
        cores = enumerate_cores(model.graph, model.rule, part_of(progress, 0.6, 0.85))
    progress(0.95, "Merging cores")
    merged = series_of(cores, model.rule.d, model.threshold)
    return candidates_of(grow(merged, comparisons, model), 0, model.incidents, MIDDLING_FIT_STRENGTH)

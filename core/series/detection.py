"""Finding candidate series by any method. Each method's libraries load only when it is asked for."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.settings import DetectionSettings

_TYPES = {"series_id": int, "incident_id": "str", "confidence": float, "membership": float}


def detect(
    incidents: Incidents,
    settings: DetectionSettings | None = None,
    training: Incidents | None = None,
    progress: Progress = silent,
) -> list[Candidate]:
    """Candidate series among the located incidents, best first. `training` holds past series; baselines ignore it."""
    settings = settings or DetectionSettings()
    if settings.method == "evidence":
        from core.series.evidence.model import find_series, search_file

        return find_series(search_file(incidents, training, progress)) if len(incidents.located()) >= 3 else []

    from core.series.cores.pipeline import find_candidates

    if training is not None and settings.method == "cores":
        from core.series.cores.learning import learn_weights

        learned = learn_weights(_with_fields_of(training, incidents), part_of(progress, 0, 0.9), settings=settings)
        settings, progress = settings.with_learned(learned), part_of(progress, 0.9, 1)
    return find_candidates(incidents, settings, progress)


def _with_fields_of(training: Incidents, incidents: Incidents) -> Incidents:
    """Δ would be out of reach if part of it were earned on fields that the incidents lack."""
    columns = {field.column for field in incidents.fields}
    shared = tuple(field for field in training.fields if field.column in columns)
    return training if shared == training.fields else replace(training, fields=shared)


def series_table(candidates: Sequence[Candidate]) -> pd.DataFrame:
    """A row per member, as SERIES.csv holds them. Series are numbered from 1, best first."""
    rows = [
        (number, incident_id, candidate.confidence, candidate.membership[position] if candidate.membership else None)
        for number, candidate in enumerate(candidates, 1)
        for position, incident_id in enumerate(candidate.incident_ids)
    ]
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)

"""Checking a stored series' cores with the ILP, as a background job."""

from dataclasses import asdict
from typing import Any

from core.casework.patterns.references import resolve
from core.casework.patterns.searches import Search
from core.progress import Progress
from core.series.cores.inspection import verify_with_ilp
from core.storage.workspace import Workspace


def verify_series(
    workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any], reference: str
) -> dict[str, Any]:
    """The `Verification` of the series with this reference, and the reference."""
    opened = Search.from_request(workspace, search)
    verification = verify_with_ilp(opened.cores_model(), resolve(opened, reference).incident_ids, progress=progress)
    return asdict(verification) | {"reference": reference}

"""The jobs that search a dataset or fit a model to it. No page calls them: each is handed to a `Job`."""

from dataclasses import asdict, replace
from typing import Any

from core.casework.datasets import datasets
from core.casework.patterns.known_series import KnownSeries
from core.casework.patterns.references import resolve
from core.casework.patterns.searches import Search, store_weights
from core.progress import Progress, part_of, silent
from core.series.cores.inspection import verify_with_ilp
from core.series.cores.learning import learn_weights
from core.series.cores.model import compare, fit_model
from core.series.detection import detect
from core.series.evidence.model import find_series, fit_evidence
from core.storage.cache import cached
from core.storage.workspace import Workspace


def searched(search: Search, progress: Progress = silent) -> Search:
    """The search once it has run, with its models in the cache. What is still good is not done again."""
    place, incidents, known = (search.workspace, search.version.dataset_id), search.incidents, search.known
    by_evidence = search.settings.method == "evidence"
    fitting, detecting = part_of(progress, 0, 0.9 if by_evidence else 0.5), part_of(progress, 0.5, 0.9)
    model = cached(
        *place, search.evidence_key(known.key), lambda: fit_evidence(incidents, known.to_learn_from(incidents), fitting)
    )
    if not search.is_current:
        found = find_series(model) if by_evidence else detect(incidents, search.learned_settings, None, detecting)
        search.add_run(found)
    progress(0.95, "Preparing the explanations")
    cached(*place, search.cores_key, lambda: fit_model(incidents, search.learned_settings))
    return replace(search)


def run_search(workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any]) -> str:
    """Returns the run's id."""
    return searched(Search.from_request(workspace, search), progress).models.run.id


def store_comparisons(workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any]) -> str:
    """Compare every candidate pair, so that a page can count edges under any settings at once."""
    wanted = Search.from_request(workspace, search)
    progress(0.1, "Comparing nearby crimes")
    cached(workspace, dataset_id, wanted.comparisons_key, lambda: compare(wanted.incidents))
    return wanted.version.id


def verify_series(
    workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any], reference: str
) -> dict[str, Any]:
    """The ILP's `Verification` of the series with this reference, and the reference."""
    opened = Search.from_request(workspace, search)
    verification = verify_with_ilp(opened.models.cores, resolve(opened, reference).incident_ids, progress=progress)
    return asdict(verification) | {"reference": reference}


def train_dataset(workspace: Workspace, progress: Progress, *, dataset_id: str, version_id: str) -> str:
    """Learn the cores method's weights from the known series, and store them."""
    known = KnownSeries(workspace, datasets.version(workspace, version_id))
    store_weights(workspace, dataset_id, learn_weights(known.incidents, progress))
    return version_id

"""The jobs that search a dataset or fit a model to it. No page calls them: each is handed to a `Job`."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from core.casework.datasets import datasets
from core.casework.patterns.known_series import KnownSeries
from core.casework.patterns.ranking import candidate_glances
from core.casework.patterns.references import resolve
from core.casework.patterns.registering import registered
from core.casework.patterns.searches import EVERY_OFFENCE, Search, store_weights
from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.cores.inspection import verify_with_ilp
from core.series.cores.learning import learn_weights
from core.series.cores.model import CoresModel, compare, fit_model
from core.series.detection import detect
from core.series.evidence.model import EvidenceModel, fit_evidence
from core.series.evidence.parameters import DEFAULT_PRIOR, SMALL_GROUP
from core.storage.cache import cached, engine_version
from core.storage.workspace import Workspace


def searched(search: Search, progress: Progress = silent) -> Search:
    """The search once it has run, with its models in the cache. What is still good is not done again."""
    search = registered(search, part_of(progress, 0, 0.7))
    place = search.workspace, search.version.dataset_id
    if search.is_trial and not (search.last_run and search.last_run.engine == engine_version()):
        search.add_run(
            detect(search.incidents, search.learned_settings, None, part_of(progress, 0.7, 0.8), search.grouping)
        )
    progress(0.8, "Preparing the explanations")
    cached(*place, search.evidence_key, lambda: _evidence_models(search))
    progress(0.9, "Preparing the graphs")
    cached(*place, search.cores_key, lambda: _cores_models(search))
    candidate_glances(search := replace(search))
    return search


def _groups(search: Search) -> dict[str, Incidents]:
    """The searched groups that are large enough for a model of their own, and are not the whole dataset."""
    groups, located = search.grouping.searched(search.incidents), len(search.incidents.located())
    return {name: members for name, members in groups.items() if SMALL_GROUP <= len(members) < located}


def _evidence_models(search: Search) -> dict[str, EvidenceModel]:
    register = search.register
    lessons = {name: group.lessons for name, group in register.groups.items()}
    largest = max(lessons.values(), key=lambda each: each.incident_count, default=None)
    models = {
        EVERY_OFFENCE: fit_evidence(
            search.incidents, largest.prior if largest else DEFAULT_PRIOR, register.candidates_in(lessons)
        )
    }
    for name, members in _groups(search).items():
        models[name] = fit_evidence(members, lessons[name].prior, register.candidates_in([name]))
    return models


def _cores_models(search: Search) -> dict[str, CoresModel]:
    """A trial's candidates are shown on the graph that found them."""
    settings = search.learned_settings
    if search.is_trial:
        return {EVERY_OFFENCE: fit_model(search.grouping.without_left_out(search.incidents), settings)}
    models = {EVERY_OFFENCE: fit_model(search.incidents, settings)}
    for name, members in _groups(search).items():
        with suppress(InputError):  # The settings may ask for more features than one group has.
            models[name] = fit_model(members, settings)
    return models


def run_search(workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any]) -> str:
    """Returns the register's id."""
    return searched(Search.from_request(workspace, search), progress).register.id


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
    incident_ids = resolve(opened, reference).incident_ids
    verification = verify_with_ilp(opened.models.cores_for(incident_ids), incident_ids, progress=progress)
    return asdict(verification) | {"reference": reference}


def train_dataset(workspace: Workspace, progress: Progress, *, dataset_id: str, version_id: str) -> str:
    """Learn the cores method's weights from the known series, and store them."""
    known = KnownSeries(workspace, datasets.version(workspace, version_id))
    store_weights(workspace, dataset_id, learn_weights(known.incidents, progress))
    return version_id

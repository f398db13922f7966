"""Detection runs: made once for a data version and settings, then read back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import insert, select

from core.casework.datasets import datasets
from core.casework.datasets.selections import selected_ids
from core.casework.patterns.curation import confirmed_labels
from core.casework.patterns.weights import stored_weights
from core.casework.preferences import units_of
from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.cores.model import CoresModel, fit_model
from core.series.detection import detect
from core.series.evidence.model import EvidenceModel, find_series, fit_evidence
from core.series.settings import DetectionSettings
from core.storage import schema
from core.storage.cache import cached, content_key, engine_version, lookup
from core.storage.workspace import Workspace

T = TypeVar("T")

_CANDIDATES = TypeAdapter(tuple[Candidate, ...])
_SETTINGS = TypeAdapter(DetectionSettings)


@dataclass(frozen=True)
class Run:
    """Candidates, best first. `labels` are the confirmed series that the run learned from."""

    id: str
    engine: str
    labels: dict[str, str]
    candidates: tuple[Candidate, ...]

    @cached_property
    def by_key(self) -> dict[str, Candidate]:
        """The candidates by their keys, in order."""
        return {candidate.key: candidate for candidate in self.candidates}


@dataclass(frozen=True)
class Search:
    """A search for series in one data version, or `within` a selection of its incidents."""

    workspace: Workspace
    version: datasets.Version
    settings: DetectionSettings = field(default_factory=DetectionSettings)
    within: str = ""

    @classmethod
    def from_request(cls, workspace: Workspace, request: dict[str, Any]) -> "Search":
        """The search that `as_request` describes."""
        version = datasets.version(workspace, request["version"])
        return cls(workspace, version, _SETTINGS.validate_python(request["settings"]), request["within"])

    def as_request(self) -> dict[str, Any]:
        """Ids and settings as JSON, for the browser to hold and for a job."""
        settings = _SETTINGS.dump_python(self.settings, mode="json")
        return {"version": self.version.id, "settings": settings, "within": self.within}

    @cached_property
    def incidents(self) -> Incidents:
        """The incidents searched."""
        incidents = datasets.load(self.workspace, self.version.id)
        if not self.within:
            return incidents
        return incidents.take(incidents.ids.isin(selected_ids(self.workspace, self.within)))

    @cached_property
    def learned_settings(self) -> DetectionSettings:
        """The settings, with the dataset's learned weights where the analyst left them open."""
        return self.settings.with_learned(stored_weights(self.workspace, self.version.dataset_id))

    @cached_property
    def last_run(self) -> Run | None:
        """The latest run of this search, if there has been one."""
        table = schema.runs
        latest = select(table.c.id).filter_by(request_key=self._key).order_by(table.c.created_at.desc())
        with self.workspace.reading() as db:
            run_id = db.scalar(latest.limit(1))
        return _read_run(self.workspace, run_id) if run_id else None

    @cached_property
    def labels(self) -> dict[str, str]:
        """The confirmed series as they stand. A `series` column is never used: it is what results are judged by."""
        return confirmed_labels(self.workspace, self.version.dataset_id)

    @property
    def is_ready(self) -> bool:
        """Whether results and their explanations can be shown without long work."""
        run = self.last_run
        if run is None or run.engine != engine_version():
            return False
        return lookup(self.workspace, self.version.dataset_id, self._evidence_key(run.labels)) is not None

    @property
    def is_current(self) -> bool:
        """Whether running again would give the same answer."""
        return self.is_ready and self.last_run is not None and self.last_run.labels == self.labels

    def evidence(self) -> EvidenceModel:
        """The model behind the last run. Confirming a series does not refit it; running again does."""
        return self._fit_evidence(self.last_run.labels if self.last_run else self.labels, silent)

    def cores_model(self) -> CoresModel:
        """The similarities, weights and thresholds behind the graph and cores."""
        key = ("cores model", self.version.id, self.within, self.learned_settings)
        return cached(
            self.workspace, self.version.dataset_id, key, lambda: fit_model(self.incidents, self.learned_settings)
        )

    def remembered(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Something worked out from the last run, and worded in the workspace's units."""
        state = self.version.id, self.within, self.learned_settings, self.last_run.id if self.last_run else self.labels
        return cached(self.workspace, self.version.dataset_id, (state, units_of(self.workspace), key), compute)

    def run(self, progress: Progress = silent) -> str:
        """Detect series, unless that has been done, and return the run's id."""
        if self.is_current and self.last_run:
            return self.last_run.id
        by_evidence = self.settings.method == "evidence"
        share = 0.9 if by_evidence else 0.5
        model = self._fit_evidence(self.labels, part_of(progress, 0, share))
        if by_evidence:
            candidates = find_series(model)
        else:
            candidates = detect(self.incidents, self.learned_settings, progress=part_of(progress, share, 0.9))
        progress(0.95, "Preparing the explanations")
        self.cores_model()
        run_id = schema.new_id()
        with self.workspace.transaction() as db:
            db.execute(
                insert(schema.runs).values(
                    id=run_id,
                    dataset_id=self.version.dataset_id,
                    version=self.version.number,
                    request_key=self._key,
                    body={"engine": engine_version(), "labels": self.labels},
                    candidates=_CANDIDATES.dump_python(tuple(candidates), mode="json"),
                )
            )
        return run_id

    @property
    def _key(self) -> str:
        # The paper's settings do not change what the evidence method finds.
        settings = None if self.settings.method == "evidence" else self.learned_settings
        return content_key((self.version.id, self.within, settings))

    def _evidence_key(self, labels: dict[str, str]) -> tuple[Any, ...]:
        return "evidence model", self.version.id, self.within, sorted(labels.items())

    def _fit_evidence(self, labels: dict[str, str], progress: Progress) -> EvidenceModel:
        def fit() -> EvidenceModel:
            table = self.incidents.table
            training = replace(
                self.incidents, table=table.assign(series=table["incident_id"].map(labels).astype("str"))
            )
            return fit_evidence(self.incidents, training if labels else None, progress)

        return cached(self.workspace, self.version.dataset_id, self._evidence_key(labels), fit)


def run_search(workspace: Workspace, progress: Progress, *, dataset_id: str, search: dict[str, Any]) -> str:
    """A search as a background job."""
    return Search.from_request(workspace, search).run(progress)


def earlier_candidate(workspace: Workspace, dataset_id: str, key: str) -> Candidate | None:
    """A candidate from a recent run on any version, so that a bookmark outlives an import."""
    table = schema.runs
    recent = select(table.c.id).filter_by(dataset_id=dataset_id).order_by(table.c.created_at.desc()).limit(8)
    with workspace.reading() as db:
        run_ids = db.scalars(recent).all()
    return next(filter(None, (_read_run(workspace, run_id).by_key.get(key) for run_id in run_ids)), None)


@lru_cache(maxsize=16)
def _read_run(workspace: Workspace, run_id: str) -> Run:
    with workspace.reading() as db:
        row = db.execute(select(schema.runs).filter_by(id=run_id)).one()
    return Run(row.id, row.body["engine"], row.body["labels"], _CANDIDATES.validate_python(row.candidates))

"""Searches for series, as pages see them: a page can read what a search found, but cannot run one."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import insert, select

from core.casework.datasets import datasets
from core.casework.datasets.selections import selected_ids
from core.casework.patterns.known_series import KnownSeries
from core.errors import InputError
from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.cores.model import Comparisons, CoresModel
from core.series.evidence.model import EvidenceModel
from core.series.settings import DetectionSettings, LearnedWeights
from core.storage import schema
from core.storage.cache import cached, content_key, engine_version, lookup
from core.storage.workspace import Workspace

T = TypeVar("T")
_WEIGHTS = TypeAdapter(LearnedWeights)
_CANDIDATES = TypeAdapter(tuple[Candidate, ...])
_SETTINGS = TypeAdapter(DetectionSettings)


def stored_weights(workspace: Workspace, dataset_id: str) -> LearnedWeights | None:
    """What the dataset's last training learned, if it has been trained."""
    stored = workspace.document(dataset_id, "weights")
    return _WEIGHTS.validate_python(stored) if stored else None


def store_weights(workspace: Workspace, dataset_id: str, learned: LearnedWeights | None) -> None:
    """Use these weights for the dataset from now on. None goes back to the defaults."""
    workspace.set_document(dataset_id, "weights", asdict(learned) if learned else None)


@dataclass(frozen=True)
class Run:
    """Candidates, best first. `taught` is the key of the known series that it learned from, `files` among them."""

    id: str
    engine: str
    files: list[str]
    taught: str
    candidates: tuple[Candidate, ...]

    @cached_property
    def by_key(self) -> dict[str, Candidate]:
        return {candidate.key: candidate for candidate in self.candidates}


class Models(NamedTuple):
    """What explains a run's candidates, or any other set of crimes."""

    evidence: EvidenceModel
    cores: CoresModel
    run: Run


@dataclass(frozen=True)
class Search:
    """A search for series in one data version, or `within` a selection of its incidents."""

    workspace: Workspace
    version: datasets.Version
    settings: DetectionSettings = field(default_factory=DetectionSettings)
    within: str = ""

    @classmethod
    def from_request(cls, workspace: Workspace, request: dict[str, Any]) -> "Search":
        version = datasets.version(workspace, request["version"])
        return cls(workspace, version, _SETTINGS.validate_python(request["settings"]), request["within"])

    def as_request(self) -> dict[str, Any]:
        """Ids and settings as JSON, for the browser to hold."""
        settings = _SETTINGS.dump_python(self.settings, mode="json")
        return {"version": self.version.id, "settings": settings, "within": self.within}

    def as_job(self) -> dict[str, Any]:
        """The arguments of a job about this search."""
        return {"dataset_id": self.version.dataset_id, "search": self.as_request()}

    @cached_property
    def incidents(self) -> Incidents:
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
    def known(self) -> KnownSeries:
        """What a run would learn from, and is judged by."""
        return KnownSeries(self.workspace, self.version)

    @property
    def is_current(self) -> bool:
        """Whether running again would give the same answer. Confirming a series alone does not call for a run."""
        run = self.last_run
        return run is not None and (run.engine, run.taught) == (engine_version(), self.known.key)

    @cached_property
    def models(self) -> Models:
        """What the last run left in the cache. They are fitted only by the jobs in fitting.py."""
        if (run := self.last_run) and run.files == [file.id for file in self.known.files]:
            keys = self.evidence_key(run.taught), self.cores_key
            evidence, cores = (lookup(self.workspace, self.version.dataset_id, key) for key in keys)
            if evidence and cores:
                return Models(evidence, cores, run)
        raise NotSearchedError(self)

    def comparisons(self) -> Comparisons | None:
        """Every candidate pair's similarities, once the `store_comparisons` job has run."""
        return lookup(self.workspace, self.version.dataset_id, self.comparisons_key)

    def remembered(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Something worked out from the last run, and worded in the workspace's units."""
        state = self.models.run.id, self.learned_settings, self.workspace.units
        return cached(self.workspace, self.version.dataset_id, (state, key), compute)

    def add_run(self, candidates: Sequence[Candidate]) -> None:
        body = {"engine": engine_version(), "files": [file.id for file in self.known.files], "taught": self.known.key}
        row = {"dataset_id": self.version.dataset_id, "version": self.version.number}
        found = _CANDIDATES.dump_python(tuple(candidates), mode="json")
        with self.workspace.transaction() as db:
            db.execute(insert(schema.runs).values(request_key=self._key, body=body, candidates=found, **row))

    def evidence_key(self, taught: str) -> tuple[Any, ...]:
        """What the evidence model is cached under, given the `key` of the known series that taught it."""
        return "evidence model", self.version.id, self.within, taught

    @property
    def cores_key(self) -> tuple[Any, ...]:
        return "cores model", self.version.id, self.within, self.learned_settings

    @property
    def comparisons_key(self) -> tuple[Any, ...]:
        return "comparisons", self.version.id, self.within

    @property
    def _key(self) -> str:
        # The paper's settings do not change what the evidence method finds.
        settings = None if self.settings.method == "evidence" else self.learned_settings
        return content_key((self.version.id, self.within, settings))


class NotSearchedError(InputError):
    """Results were asked of a search that has not run. A page that catches this runs it as a job, and asks again."""

    def __init__(self, search: Search) -> None:
        super().__init__("The search for series has not finished; reload the page and wait for it.")
        self.search = search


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
    return Run(row.id, **row.body, candidates=_CANDIDATES.validate_python(row.candidates))

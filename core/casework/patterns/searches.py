"""Searches for series, as pages see them: a page can read what a search found, but cannot run one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import insert, select

from core.casework.datasets import datasets
from core.casework.patterns.known_series import KnownSeries
from core.casework.patterns.registers import Register, read_register, stored_grouping
from core.errors import InputError
from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.cores.model import Comparisons, CoresModel
from core.series.evidence.model import EvidenceModel
from core.series.offence_groups import Grouping
from core.series.settings import DetectionSettings, LearnedWeights
from core.storage import schema
from core.storage.cache import cached, content_key, engine_version, lookup
from core.storage.workspace import Workspace

EVERY_OFFENCE = ""
RUNS_KEPT = 8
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
    """What a method other than the default found, best first. These candidates are trials, and get no number."""

    id: str
    engine: str
    candidates: tuple[Candidate, ...]

    @cached_property
    def by_key(self) -> dict[str, Candidate]:
        return {candidate.key: candidate for candidate in self.candidates}


@dataclass(frozen=True, eq=False)
class Models:
    """What explains a set of crimes: a model of each searched group of offences, and under `EVERY_OFFENCE` of all."""

    evidence: dict[str, EvidenceModel]
    cores: dict[str, CoresModel]

    def evidence_for(self, incident_ids: Collection[str]) -> EvidenceModel:
        return self.evidence[self._group_of(incident_ids)]

    def cores_for(self, incident_ids: Collection[str]) -> CoresModel:
        return self.cores.get(self._group_of(incident_ids)) or self.cores[EVERY_OFFENCE]

    def _group_of(self, incident_ids: Collection[str]) -> str:
        held = {name: len(model.crimes_among(incident_ids)) for name, model in self.evidence.items()}
        return max(held, key=lambda name: (held[name], name != EVERY_OFFENCE))


@dataclass(frozen=True)
class Search:
    """A search for patterns in one data version. `replacing` is the `origin` of a register to be searched afresh."""

    workspace: Workspace
    version: datasets.Version
    settings: DetectionSettings = field(default_factory=DetectionSettings)
    replacing: str = ""

    @classmethod
    def from_request(cls, workspace: Workspace, request: dict[str, Any]) -> "Search":
        version = datasets.version(workspace, request["version"])
        return cls(workspace, version, _SETTINGS.validate_python(request["settings"]), request["replacing"])

    def as_request(self) -> dict[str, Any]:
        """Ids and settings as JSON, for the browser to hold."""
        settings = _SETTINGS.dump_python(self.settings, mode="json")
        return {"version": self.version.id, "settings": settings, "replacing": self.replacing}

    def as_job(self) -> dict[str, Any]:
        """The arguments of a job about this search."""
        return {"dataset_id": self.version.dataset_id, "search": self.as_request()}

    @cached_property
    def incidents(self) -> Incidents:
        return datasets.load(self.workspace, self.version.id)

    @cached_property
    def grouping(self) -> Grouping:
        return stored_grouping(self.workspace, self.version.dataset_id)

    @cached_property
    def learned_settings(self) -> DetectionSettings:
        """The settings, with the dataset's learned weights where the analyst left them open."""
        return self.settings.with_learned(stored_weights(self.workspace, self.version.dataset_id))

    @cached_property
    def register(self) -> Register:
        """The default method's candidates as they stand, which may be behind this version."""
        return read_register(self.workspace, self.version.dataset_id)

    @property
    def is_registered(self) -> bool:
        """Whether the register has all that this search would add to it."""
        register = self.register
        return register.version >= self.version.number and register.grouping == self.grouping and not self.is_afresh

    @property
    def is_afresh(self) -> bool:
        return self.replacing == self.register.origin

    @property
    def is_trial(self) -> bool:
        return self.settings.method != "evidence"

    @cached_property
    def last_run(self) -> Run | None:
        """The latest run of this trial, if there has been one."""
        table = schema.runs
        latest = select(table.c.id).filter_by(request_key=self._key).order_by(table.c.created_at.desc())
        with self.workspace.reading() as db:
            run_id = db.scalar(latest.limit(1))
        return _read_run(self.workspace, run_id) if run_id else None

    @property
    def candidates(self) -> Sequence[Candidate]:
        """All that the method has found, decided or not."""
        if self.is_trial:
            return self.last_run.candidates if self.last_run else ()
        return [each.candidate for each in self.register.live]

    @cached_property
    def known(self) -> KnownSeries:
        """What a search would learn from, and is judged by."""
        return KnownSeries(self.workspace, self.version)

    @cached_property
    def models(self) -> Models:
        """What the search left in the cache. They are fitted only by the jobs in fitting.py."""
        if self.is_registered and (not self.is_trial or self.last_run):
            keys = self.evidence_key, self.cores_key
            evidence, cores = (lookup(self.workspace, self.version.dataset_id, key) for key in keys)
            if evidence and cores:
                return Models(evidence, cores)
        raise NotSearchedError(self)

    def comparisons(self) -> Comparisons | None:
        """Every candidate pair's similarities, once the `store_comparisons` job has run."""
        return lookup(self.workspace, self.version.dataset_id, self.comparisons_key)

    def remembered(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Something worked out from the search, and worded in the workspace's units."""
        state = self.evidence_key, self.cores_key, self.workspace.units
        return cached(self.workspace, self.version.dataset_id, (state, key), compute)

    def add_run(self, candidates: Sequence[Candidate]) -> None:
        table, found = schema.runs, _CANDIDATES.dump_python(tuple(candidates), mode="json")
        row = {"dataset_id": self.version.dataset_id, "version": self.version.number, "request_key": self._key}
        with self.workspace.transaction() as db:
            db.execute(insert(table).values(body={"engine": engine_version()}, candidates=found, **row))
            older = table.c.id.not_in(_recent_runs(self.workspace, self.version.dataset_id))
            db.execute(table.delete().filter_by(dataset_id=self.version.dataset_id).where(older))

    @property
    def evidence_key(self) -> tuple[Any, ...]:
        return "evidence models", self.version.id, self.register.id

    @property
    def cores_key(self) -> tuple[Any, ...]:
        return "cores models", self.version.id, self.grouping, self.learned_settings

    @property
    def comparisons_key(self) -> tuple[Any, ...]:
        return "comparisons", self.version.id

    @property
    def _key(self) -> str:
        return content_key((self.version.id, self.grouping, self.learned_settings))


class NotSearchedError(InputError):
    """Results were asked of a search that has not run. A page that catches this runs it as a job, and asks again."""

    def __init__(self, search: Search) -> None:
        super().__init__("The search for series has not finished; reload the page and wait for it.")
        self.search = search


def earlier_candidate(workspace: Workspace, dataset_id: str, key: str) -> Candidate | None:
    """A candidate from a recent run on any version, so that a bookmark outlives an import."""
    runs = (_read_run(workspace, run_id) for run_id in _recent_runs(workspace, dataset_id))
    return next(filter(None, (run.by_key.get(key) for run in runs)), None)


def _recent_runs(workspace: Workspace, dataset_id: str) -> Sequence[str]:
    recent = select(schema.runs.c.id).filter_by(dataset_id=dataset_id).order_by(schema.runs.c.created_at.desc())
    with workspace.reading() as db:
        return db.scalars(recent.limit(RUNS_KEPT)).all()


@lru_cache(maxsize=16)
def _read_run(workspace: Workspace, run_id: str) -> Run:
    with workspace.reading() as db:
        row = db.execute(select(schema.runs).filter_by(id=run_id)).one()
    return Run(row.id, **row.body, candidates=_CANDIDATES.validate_python(row.candidates))

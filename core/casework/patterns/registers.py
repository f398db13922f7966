"""How a dataset's candidates are stored, with what each group of offences was searched under."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache

import pyarrow as pa
from pydantic import TypeAdapter
from sqlalchemy import func, select

from core.series.candidates import Candidate
from core.series.evidence.search import Lessons
from core.series.offence_groups import Grouping
from core.series.register import Registered
from core.storage import schema
from core.storage.ledger import unpacked
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class SearchedGroup:
    """The `offences` that it held, and a digest of the `reading` options that bear on its evidence."""

    offences: frozenset[str]
    reading: str
    lessons: Lessons


@dataclass(frozen=True)
class Register:
    """The candidates as of a `version` of the data. `origin` names the last fresh search, and `taught` is the key
    of the known series at that time.
    """

    id: str = ""
    version: int = 0
    origin: str = ""
    taught: str = ""
    grouping: Grouping = field(default_factory=Grouping)
    groups: dict[str, SearchedGroup] = field(default_factory=dict)
    entries: tuple[Registered, ...] = ()

    @cached_property
    def live(self) -> list[Registered]:
        return [each for each in self.entries if each.is_live]

    @cached_property
    def by_number(self) -> dict[int, Registered]:
        return {each.number: each for each in self.entries}

    def candidates_in(self, groups: Iterable[str]) -> list[Candidate]:
        wanted = set(groups)
        return [each.candidate for each in self.live if each.candidate.offence_group in wanted]


_REGISTER = TypeAdapter(Register)


def read_register(workspace: Workspace, dataset_id: str) -> Register:
    """An empty one until the dataset has been searched."""
    with workspace.reading() as db:
        register_id = db.scalar(select(schema.registers.c.id).filter_by(dataset_id=dataset_id))
    return _read(workspace, dataset_id, register_id)


def write_register(workspace: Workspace, dataset_id: str, register: Register) -> None:
    register, table = replace(register, id=schema.new_id()), schema.registers
    content = pa.compress(_REGISTER.dump_json(register), "zstd", asbytes=True)
    with workspace.transaction() as db:
        db.execute(table.delete().filter_by(dataset_id=dataset_id))
        db.execute(table.insert().values(id=register.id, dataset_id=dataset_id, content=content))


def next_number(workspace: Workspace, dataset_id: str) -> int:
    """Call it in a transaction. Candidates and series share one run of numbers, and neither is ever deleted."""
    with workspace.reading() as db:
        highest = db.scalar(select(func.max(schema.series.c.number)).filter_by(dataset_id=dataset_id)) or 0
    return max([highest, *read_register(workspace, dataset_id).by_number]) + 1


def stored_grouping(workspace: Workspace, dataset_id: str) -> Grouping:
    return Grouping(**workspace.document(dataset_id, "offence groups", {}))


def store_grouping(workspace: Workspace, dataset_id: str, grouping: Grouping) -> None:
    workspace.set_document(dataset_id, "offence groups", asdict(grouping))


@lru_cache(maxsize=4)
def _read(workspace: Workspace, dataset_id: str, register_id: str | None) -> Register:
    """By its dataset, since a newer one may have replaced it meanwhile."""
    with workspace.reading() as db:
        content = register_id and db.scalar(select(schema.registers.c.content).filter_by(dataset_id=dataset_id))
    return _REGISTER.validate_json(unpacked(content)) if content else Register()

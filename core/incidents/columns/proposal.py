"""The roles given to a file's columns so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from core.errors import InputError
from core.incidents.columns.column import Column
from core.incidents.options import SHARED_ROLES

PROTECTED = "protected trait"
PERSONAL = "name or contact detail"


@dataclass
class Proposal:
    """Each column's role and, where that is not obvious, why. `question` is what only the analyst can settle.

    `lacking` are roles that the dataset has, and for which this file has no column or an empty one.
    """

    columns: list[Column]
    roles: dict[str, str] = field(default_factory=dict)
    why: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    question: InputError | None = None
    lacking: set[str] = field(default_factory=set)

    @property
    def with_reasons(self) -> dict[str, tuple[str, str]]:
        return {name: (role, self.why.get(name, "")) for name, role in self.roles.items()}

    @property
    def column_of(self) -> dict[str, str]:
        """The column that holds each role that only one can hold."""
        return {role: name for name, role in self.roles.items() if role not in SHARED_ROLES}

    @property
    def barred(self) -> list[str]:
        """The columns that are never imported."""
        return [name for name, why in self.why.items() if why in (PROTECTED, PERSONAL)]

    def holding(self, *roles: str) -> list[str]:
        """The columns with any of these roles, in the file's order."""
        return [column.name for column in self.columns if self.roles.get(column.name) in roles]

    def free(self) -> list[Column]:
        """The columns with no role yet, in an order that does not depend on the file's."""
        return sorted((c for c in self.columns if c.name not in self.roles), key=lambda c: (len(c.words), c.words))

    def offer(self, role: str, candidates: Iterable[Column]) -> Column | None:
        """Give a role to the first candidate, unless it is taken. Returns the column that has it."""
        if role not in self.column_of and (first := next(iter(candidates), None)):
            self.roles[first.name] = role
        return self.holder(role)

    def holder(self, role: str) -> Column | None:
        return next((column for column in self.columns if self.roles.get(column.name) == role), None)

    def ignore(self, column: Column, why: str) -> None:
        self.roles[column.name], self.why[column.name] = "ignored", why

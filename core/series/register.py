"""Candidates as lasting things. Each keeps its number and gains a history as reports arrive."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.series.candidates import Candidate, continues
from core.words import counted, some_of


@dataclass(frozen=True)
class Development:
    """One step in a candidate's history, made by a `version` of the data. `numbers` are other candidates.

    It came of a search `afresh`, or else of new and amended reports. It left the candidate `active` or not.
    """

    version: int
    afresh: bool
    action: Literal["appeared", "grew", "changed", "merged", "faded", "came back"]
    sureness: float
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    active: bool = False

    @property
    def words(self) -> str:
        others = some_of([f"Candidate {number}" for number in self.numbers])
        if self.action == "merged":
            return f"Merged into {others}"
        parts = [f"took in {others}"] * bool(others)
        parts += [f"gained {counted(len(self.added), 'report')} ({some_of(list(self.added))})"] * bool(self.added)
        parts += [f"lost {some_of(list(self.removed))}"] * bool(self.removed)
        return f"{self.action.capitalize()}{': ' * bool(parts)}{'; '.join(parts)}"


@dataclass(frozen=True)
class Registered:
    """A candidate under its permanent number. One that has merged or faded is kept as it last stood."""

    number: int
    candidate: Candidate
    history: tuple[Development, ...]

    @property
    def is_live(self) -> bool:
        return self.history[-1].action not in ("merged", "faded")

    @property
    def merged_into(self) -> int | None:
        return self.history[-1].numbers[0] if self.history[-1].action == "merged" else None

    def ended(self, version: int, afresh: bool, into: int | None) -> "Registered":
        last = Development(version, afresh, "merged" if into else "faded", 0, numbers=(into,) if into else ())
        return replace(self, history=(*self.history, last))

    def become(self, candidate: Candidate, step: Development) -> "Registered":
        """`step` is what would be recorded if the candidate were new."""
        before, after = set(self.candidate.incident_ids), set(candidate.incident_ids)
        if self.is_live and (before, self.candidate.sureness) == (after, candidate.sureness):
            return replace(self, candidate=candidate)
        action = ("grew" if len(after) > len(before) else "changed") if self.is_live else "came back"
        added, removed = tuple(sorted(after - before)), tuple(sorted(before - after))
        step = replace(step, action=action, added=added, removed=removed)  # type: ignore[arg-type]
        return Registered(self.number, candidate, (*self.history, step))


def revised(
    held: Sequence[Registered],
    found: Iterable[Candidate],
    lapsed: Collection[int],
    version: int,
    next_number: int,
    fresh_groups: Collection[str] = (),
    active: Collection[Candidate] = (),
) -> list[Registered]:
    """The register once these candidates are entered, in order of number. New ones are numbered in the order given.

    A found candidate takes the number of the held one that it continues most. Held ones that lose crimes to it, or
    whose numbers are among the `lapsed`, merge or fade unless they are continued. No other is touched.
    """
    found, register = list(found), {each.number: each for each in held}
    holders = defaultdict(list)
    for each in held:
        for incident_id in each.candidate.incident_ids:
            holders[incident_id].append(each.number)
    ending, links = set(lapsed), []
    for place, candidate in enumerate(found):
        for number, shared in Counter(n for each in candidate.incident_ids for n in holders.get(each, ())).items():
            ending.add(number)
            if continues(shared, len(candidate.incident_ids), len(register[number].candidate.incident_ids)):
                links.append((not register[number].is_live, -shared, number, place))
    numbers: dict[int, int] = {}
    heirs: dict[int, int] = {}
    for *_, number, place in sorted(links):
        if place not in numbers and number not in heirs:
            numbers[place], heirs[number] = number, place
    merged = {n: p for dead, _, n, p in sorted(links, reverse=True) if not dead and n not in heirs}
    for place, candidate in enumerate(found):
        taken_in = tuple(sorted(number for number, heir in merged.items() if heir == place))
        afresh = candidate.offence_group in fresh_groups
        step = Development(
            version, afresh, "appeared", candidate.sureness, numbers=taken_in, active=candidate in active
        )
        if place in numbers:
            register[numbers[place]] = register[numbers[place]].become(candidate, step)
        else:
            numbers[place], next_number = next_number, next_number + 1
            register[numbers[place]] = Registered(numbers[place], candidate, (step,))
    for number in ending - heirs.keys():
        if (each := register[number]).is_live:
            into = numbers[merged[number]] if number in merged else None
            register[number] = each.ended(version, each.candidate.offence_group in fresh_groups, into)
    return [register[number] for number in sorted(register)]

"""Finding candidate series by any method. Each method's libraries load only when it is asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

import pandas as pd

from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.labels import SMALLEST_SERIES
from core.series.naming import Namer
from core.series.offence_groups import OTHER, Grouping, group_named
from core.series.settings import DetectionSettings
from core.words import in_sentence

_TYPES = {"series_id": int, "incident_id": "str", "confidence": float, "membership": float, "name": "str"}
_TYPES |= {"pattern_type": "str"}


def detect(
    incidents: Incidents,
    settings: DetectionSettings | None = None,
    training: Incidents | None = None,
    progress: Progress = silent,
    grouping: Grouping | None = None,
) -> list[Candidate]:
    """Candidates among the located incidents, best first. `training` holds past series; baselines ignore it."""
    settings, grouping = settings or DetectionSettings(), grouping or Grouping()
    if settings.method == "evidence":
        from core.series.evidence.following import search_afresh
        from core.series.evidence.model import prior_from
        from core.series.evidence.search import GroupSearch

        found = []
        for name, members, step in in_turn(grouping.searched(incidents), progress):
            anchor = prior_from(training_for(name, training, grouping))
            found += search_afresh(GroupSearch(members, group_named(name), incidents), anchor, step).candidates
        return sorted(found, key=lambda candidate: -candidate.confidence)
    incidents = grouping.without_left_out(incidents)
    namer, found = Namer(incidents), _by_similarity(incidents, settings, training, progress)
    return [replace(each, name=namer.name(incidents.rows_of(each.incident_ids), group_named(OTHER))) for each in found]


def similar(
    incidents: Incidents, queries: Mapping[str, Sequence[str]], top: int, training: Incidents | None, progress: Progress
) -> pd.DataFrame:
    """RANKED.csv. A query whose crimes are all of one group, searched and not small, is ranked within it."""
    from core.series.evidence.model import search_file
    from core.series.evidence.parameters import SMALL_GROUP
    from core.series.evidence.weighing import rank_similar

    grouping, incidents = Grouping(), incidents.located()
    groups = grouping.groups_of(incidents).to_numpy(object)
    large = {name for name, count in Counter(groups).items() if count >= SMALL_GROUP and grouping.is_searched(name)}
    asked: dict[str | None, dict[str, Sequence[str]]] = {} if queries else {None: {}}
    for query_id, incident_ids in queries.items():
        name, *others = set(groups[incidents.rows_of(incident_ids)]) or {None}
        asked.setdefault(None if others or name not in large else name, {})[query_id] = incident_ids
    ranked = []
    for name, some in asked.items():
        members, known = (
            (incidents.take(groups == name), training_for(name, training, grouping)) if name else (incidents, training)
        )
        ranked.append(rank_similar(search_file(members, known, progress), some, top, progress))
    order = {query_id: place for place, query_id in enumerate(queries)}
    return pd.concat(ranked).sort_values("query_id", key=lambda ids: ids.map(order), kind="stable", ignore_index=True)


def in_turn(groups: Mapping[str, Incidents], progress: Progress) -> Iterator[tuple[str, Incidents, Progress]]:
    """Each group that could hold a pattern, with its share of the progress."""
    done, total = 0, sum(map(len, groups.values()))
    for name, members in groups.items():
        step = part_of(progress, done / total, (done := done + len(members)) / total)
        if len(members) >= SMALLEST_SERIES:
            yield name, members, partial(_as_step, step, f"Searching: {in_sentence(name)}") if len(groups) > 1 else step


def _as_step(progress: Progress, step: str, share_done: float, _: str) -> None:
    progress(share_done, step)


def training_for(name: str, training: Incidents | None, grouping: Grouping) -> Incidents | None:
    """The known series that teach a group: its own, or all where they or it name no offence that is recognised."""
    if training is None:
        return None
    groups = grouping.groups_of(training)
    return training if name == OTHER or (groups == OTHER).all() else training.take((groups == name).to_numpy())


def _by_similarity(
    incidents: Incidents, settings: DetectionSettings, training: Incidents | None, progress: Progress
) -> list[Candidate]:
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


def series_table(numbered: Iterable[tuple[int, Candidate]], incidents: Incidents) -> pd.DataFrame:
    """A row per member, as SERIES.csv holds them."""
    rows = [
        (number, incident_id, each.confidence, belonging, each.name, each.pattern_type or None)
        for number, each in numbered
        for incident_id, belonging in zip_longest(each.incident_ids, each.membership)
    ]
    table = pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)
    facts = incidents.table.set_index("incident_id")[["occurred_from", "offence", "address"]]
    return table.join(facts, on="incident_id")

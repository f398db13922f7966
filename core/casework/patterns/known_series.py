"""The one store of a dataset's known series, fed by its `series` column, by files and by confirmations."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import pandas as pd
import sqlalchemy as sa
from cachetools import LRUCache, cached

from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series, list_series
from core.errors import InputError
from core.incidents.lookups import read_links
from core.incidents.table import Incidents
from core.series.labels import labelled, linked_series, with_series
from core.series.pattern_types import ONE_OFFENDER
from core.storage.cache import content_key
from core.storage.schema import known_series_files as files
from core.storage.uploads import read_once
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class KnownSeries:
    """Where sources disagree about a crime, a confirmed series wins, then the files, then the column."""

    workspace: Workspace
    version: datasets.Version

    @cached_property
    def files(self) -> list[sa.Row]:
        """The `id`, `name` and `created_at` of each file, oldest first."""
        query = sa.select(files.c.id, files.c.name, files.c.created_at).filter_by(dataset_id=self.version.dataset_id)
        with self.workspace.reading() as db:
            return list(db.execute(query.order_by(files.c.created_at)))

    @cached_property
    def key(self) -> str:
        """Changes whenever a file or a confirmed series' membership does."""
        return content_key(([file.id for file in self.files], [(s.number, sorted(s.members)) for s in self._confirmed]))

    @property
    def incidents(self) -> Incidents:
        """The version's incidents, with every source in their `series` column."""
        return _with_every_source(self)

    @cached_property
    def sources(self) -> dict[str, dict[str, str]]:
        """Each source's labels, by crime. A label in two sources is one series only if they share a crime."""
        column = datasets.load(self.workspace, self.version.id).table[["incident_id", "series"]].dropna()
        from_files = (
            linked_series(datasets.load_all(self.workspace, self.version.id), self._links) if self.files else {}
        )
        confirmed = {crime: f"Confirmed series {each.number}" for each in self._confirmed for crime in each.members}
        sources: dict[str, dict[str, str]] = {"column": dict(column.to_numpy())}
        for name, labels in (("files", from_files), ("confirmed", confirmed)):
            earlier = {pair for source in sources.values() for pair in source.items()}
            namesakes = {label for _, label in earlier} - {label for _, label in earlier & labels.items()}
            sources[name] = {crime: label + f" ({name})" * (label in namesakes) for crime, label in labels.items()}
        return sources

    def to_learn_from(self, incidents: Incidents) -> Incidents:
        """For the default search. The column is left out, so that no label in an export reaches a score."""
        return with_series(labelled(incidents, self.sources["files"]), self.sources["confirmed"])

    def counts(self) -> dict[str, int]:
        """The series of two or more crimes in each source."""
        ids = datasets.load(self.workspace, self.version.id).table["incident_id"]
        return {name: int((ids.map(labels).value_counts() >= 2).sum()) for name, labels in self.sources.items()}

    @cached_property
    def labels_by_key(self) -> dict[str, str]:
        """A source's label for each lasting key: a column's label, a file's link, or a series' reference."""
        column, from_files, confirmed = self.sources.values()
        links = self._links[["incident_id", "link"]].to_numpy()
        return (
            {label: label for label in column.values()}
            | {link: from_files[crime] for crime, link in links if crime in from_files}
            | {series.reference: confirmed[crime] for series in self._confirmed for crime in series.members}
        )

    def lasting_keys(self, names: pd.Series) -> pd.Series:
        """The key of the series that each name means, be it a label on screen or an offender in a file."""
        keys = {label: key for key, label in self.labels_by_key.items()} | {key: key for key in self.labels_by_key}
        return names.map(lambda name: keys.get(name) or keys.get(self._offender_link(name)))

    def add_file(self, upload_id: str, name: str, user: str) -> int:
        """Keep an uploaded table of incidents and their offenders or series. Returns how many series it adds to."""
        incidents = datasets.load_all(self.workspace, self.version.id)
        links = read_once(self.workspace, upload_id, lambda path: read_links(path, incidents))
        links["link"] = ("series:" + links["link"]).where(links["name"].notna(), links["link"].map(self._offender_link))
        series = pd.Series(linked_series(incidents, pd.concat([self._links, links], ignore_index=True)))
        count = series[series.duplicated(keep=False) & series.index.isin(links["incident_id"])].nunique()
        if not count:
            raise InputError("No offender in the file has two incidents here, so it holds no series; check the ids.")
        row = {"dataset_id": self.version.dataset_id, "name": name[:200], "body": links.to_numpy().tolist()}
        with self.workspace.transaction() as db:
            db.execute(files.insert().values(created_by=user, **row))
        return int(count)

    def remove_file(self, file_id: str) -> None:
        with self.workspace.transaction() as db:
            db.execute(files.delete().filter_by(id=file_id, dataset_id=self.version.dataset_id))

    def _offender_link(self, offender: str) -> str:
        """A name is never kept. This digest lets a later file add to the series, and a backup cannot reveal it."""
        return "offender:" + content_key((self.workspace.secret, self.version.dataset_id, offender.casefold()))

    @cached_property
    def _links(self) -> pd.DataFrame:
        with self.workspace.reading() as db:
            bodies = db.scalars(sa.select(files.c.body).where(files.c.id.in_([file.id for file in self.files]))).all()
        return pd.DataFrame([link for body in bodies for link in body], columns=["incident_id", "link", "name"])

    @cached_property
    def _confirmed(self) -> list[Series]:
        """The other types imply no shared offender."""
        confirmed = list_series(self.workspace, self.version.dataset_id)
        return [series for series in confirmed if series.pattern in ONE_OFFENDER]


@cached(LRUCache(4), key=lambda known: (known.workspace, known.version.id, known.key), lock=Lock())
def _with_every_source(known: KnownSeries) -> Incidents:
    from_files = with_series(datasets.load(known.workspace, known.version.id), known.sources["files"])
    return with_series(from_files, known.sources["confirmed"])

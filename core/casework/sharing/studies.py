"""Case studies: shared views in order, with commentary."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from core.casework.sharing.views import delete_views, list_views, open_view, save_view
from core.errors import InputError
from core.reports.bundle import MAX_STEPS, Bundle, Chapter
from core.reports.writing import MAX_PROSE, checked_text, checked_title
from core.storage import schema
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Step:
    """One view in a study, and what the analyst says about it."""

    view_id: str
    commentary: str = ""


@dataclass(frozen=True)
class Study:
    """A case study. `own_views` came in with it from a bundle, and are deleted with it."""

    title: str
    summary: str = ""
    steps: tuple[Step, ...] = ()
    created_by: str = ""
    own_views: tuple[str, ...] = ()
    id: str = field(default_factory=schema.new_id)
    revision: int = 0
    created_at: datetime = field(default_factory=schema.now)

    def moved(self, place: int, by: int) -> "Study":
        """With the step at `place` moved earlier (negative) or later."""
        steps = list(self.steps)
        steps.insert(max(place + by, 0), steps.pop(place))
        return replace(self, steps=tuple(steps))

    def without(self, place: int) -> "Study":
        """Without the step at `place`. Its view stays shared."""
        return replace(self, steps=self.steps[:place] + self.steps[place + 1 :])

    def with_view(self, view_id: str) -> "Study":
        return replace(self, steps=(*self.steps, Step(view_id)))


def save_study(workspace: Workspace, study: Study) -> Study:
    """Store a new study, or a change to one that nobody else has changed since it was read."""
    if len(study.steps) > MAX_STEPS:
        raise InputError(f"A case study holds at most {MAX_STEPS} views; remove one or start another study.")
    steps = [Step(step.view_id, checked_text(step.commentary, "commentary", MAX_PROSE)) for step in study.steps]
    summary = checked_text(study.summary, "summary", MAX_PROSE)
    table = schema.studies
    with workspace.transaction() as db:
        # Commentary is case data too: a study of one dataset is deleted with it.
        datasets = {view.dataset_id for view in list_views(workspace, [step.view_id for step in steps])}
        values = {
            "title": checked_title(study.title),
            "revision": study.revision + 1,
            "dataset_id": datasets.pop() if len(datasets) == 1 else None,
            "body": {"summary": summary, "steps": [asdict(step) for step in steps], "own_views": study.own_views},
        }
        if study.revision == 0:
            db.execute(table.insert().values(id=study.id, created_by=study.created_by, **values))
        else:
            get_study(workspace, study.id, study.revision)
            db.execute(table.update().filter_by(id=study.id).values(values))
        return get_study(workspace, study.id)


def list_studies(workspace: Workspace, dataset_id: str | None = None) -> list[Study]:
    """Every case study, or those about one dataset alone, newest first."""
    query = sa.select(schema.studies).order_by(sa.desc("created_at"))
    with workspace.reading() as db:
        return [_study(row) for row in db.execute(query.filter_by(dataset_id=dataset_id) if dataset_id else query)]


def get_study(workspace: Workspace, study_id: str, revision: int | None = None) -> Study:
    """One case study. Given the revision that someone was editing, it refuses if that is no longer current."""
    with workspace.reading() as db:
        row = db.execute(sa.select(schema.studies).filter_by(id=study_id)).first()
    if row is None:
        raise InputError("There is no case study at this link; it may have been deleted, so choose another.")
    if revision not in (None, row.revision):
        raise InputError(
            "Nothing was saved, because this case study was changed while you were editing it; "
            "copy anything you typed, reload the page and try again."
        )
    return _study(row)


def delete_study(workspace: Workspace, study_id: str) -> None:
    """Remove a study, and the views that came in with it unless another study uses them."""
    with workspace.transaction() as db:
        study = get_study(workspace, study_id)
        db.execute(schema.studies.delete().filter_by(id=study_id))
        in_use = {step.view_id for other in list_studies(workspace) for step in other.steps}
        delete_views(workspace, [view_id for view_id in study.own_views if view_id not in in_use])


def bundle_of(workspace: Workspace, study: Study) -> Bundle:
    """A study with its views' snapshots. Views that are no longer shared stay behind."""
    shared = {view.id for view in list_views(workspace, [step.view_id for step in study.steps]) if view.is_open}
    opened = [(step, *open_view(workspace, step.view_id)) for step in study.steps if step.view_id in shared]
    if not opened:
        raise InputError("This case study has no view that is still shared; add one before you export it.")
    chapters = (Chapter(view.title, view.note, step.commentary, snapshot) for step, view, snapshot in opened)
    return Bundle(study.title, study.summary, tuple(chapters))


def add_bundle(workspace: Workspace, bundle: Bundle, user: str = "") -> Study:
    """Store a bundle as a new study with new links: all of it, or nothing."""
    with workspace.transaction():
        steps = [
            Step(save_view(workspace, chapter.snapshot, chapter.title, chapter.note, user=user).id, chapter.commentary)
            for chapter in bundle.chapters
        ]
        own_views = tuple(step.view_id for step in steps)
        return save_study(workspace, Study(bundle.title, bundle.summary, tuple(steps), user, own_views))


def _study(row: sa.Row[Any]) -> Study:
    steps = tuple(Step(**step) for step in row.body["steps"])
    own_views = tuple(row.body["own_views"])
    return Study(row.title, row.body["summary"], steps, row.created_by, own_views, row.id, row.revision, row.created_at)

"""A case study that stands on its own: what is exported, and what another Throughline imports."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, with_config

from core.reports.snapshot import Snapshot

MAX_STEPS = 40


@dataclass(frozen=True)
class Chapter:
    """A view with its own title and note, and the study's commentary on it."""

    title: str
    note: str
    commentary: str
    snapshot: Snapshot


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class Bundle:
    """A titled run of chapters. `format` names the layout of its file."""

    title: str
    summary: str
    chapters: Annotated[tuple[Chapter, ...], Field(min_length=1, max_length=MAX_STEPS)]
    format: Literal["throughline case study 1"] = "throughline case study 1"

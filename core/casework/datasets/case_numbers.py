"""Case numbers as people paste them, matched to a dataset's incident ids."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from core.casework.datasets import datasets
from core.incidents.table import Incidents
from core.incidents.values import fold
from core.storage.workspace import Workspace

_SEPARATORS = ",;|，；、"
_AROUND = re.escape("'\"`‘’‚“”„«»()[]{}<>=*•·:.-–—")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# A separator is a word too, since an id may hold one. Other words begin and end inside any quotes or brackets.
_EDGE = rf"[^\s#{_SEPARATORS}{_AROUND}]"
_WORD = re.compile(rf"[{_SEPARATORS}]|{_EDGE}(?:[^\s#{_SEPARATORS}]*{_EDGE})?")


@dataclass(frozen=True)
class PastedIds:
    """Ids that are `found`, ids that are held but `outside` the chosen offences, and text that is `unknown`."""

    found: list[str]
    outside: list[str]
    unknown: list[str]


def look_up_ids(workspace: Workspace, version_id: str, text: str) -> PastedIds:
    held, unknown = find_ids(datasets.load_all(workspace, version_id), text)
    chosen = set(datasets.rows_of(workspace, version_id, held)["incident_id"].tolist())
    return PastedIds([each for each in held if each in chosen], [each for each in held if each not in chosen], unknown)


def find_ids(incidents: Incidents, text: str) -> tuple[list[str], list[str]]:
    """The ids in `text` as the dataset spells them, and the pieces that are no id; each once, in the order pasted.

    Case, quotes, a # and the leading zeros that a spreadsheet drops are ignored, unless they tell two ids apart.
    """
    spellings = _spellings(incidents)
    cells = re.split(r"[\t\r\n]+", _INVISIBLE.sub("", text))
    pieces = dict.fromkeys(piece for cell in cells for piece in spellings.pieces(cell))
    return [piece for piece, is_id in pieces if is_id], [piece for piece, is_id in pieces if not is_id]


class _Spellings:
    """A dataset's ids, by their plain words."""

    def __init__(self, ids: list[str]) -> None:
        self._ids: dict[tuple[str, ...], list[str]] = {}
        for each in ids:
            self._ids.setdefault(tuple(map(_plain, _WORD.findall(each))), []).append(each)
        lengths = Counter(map(len, self._ids))
        self._lengths = sorted(filter(None, lengths), reverse=True)
        self._usual_length = max(lengths, key=lengths.__getitem__, default=1)

    def pieces(self, cell: str) -> Iterator[tuple[str, bool]]:
        """Each id in one line or spreadsheet cell, and each piece between them, with whether it is an id."""
        words = list(_WORD.finditer(cell))
        strays: list[re.Match[str]] = []
        at = 0
        while at < len(words):
            incident_id, length = self._longest_id(words, at)
            if incident_id or words[at][0] in _SEPARATORS:
                yield from self._unknown(strays)
                strays = []
            else:
                strays.append(words[at])
            if incident_id:
                yield incident_id, True
            at += length
        yield from self._unknown(strays)

    def _longest_id(self, words: list[re.Match[str]], at: int) -> tuple[str | None, int]:
        """The id that begins at this word, if one does, and how many words to move on by."""
        for length in self._lengths:
            run = words[at : at + length]
            alike = self._ids.get(tuple(_plain(word[0]) for word in run), [])
            if len(alike) > 1:
                alike = [each for each in alike if _WORD.findall(each) == [word[0] for word in run]]
            if len(alike) > 1:  # They differ only in what surrounds their words, as "#12" and "12" do.
                alike = sorted((each for each in alike if each in run[0].string), key=len, reverse=True)
            if alike:
                return alike[0], len(run)
        return None, 1

    def _unknown(self, words: list[re.Match[str]]) -> Iterator[tuple[str, bool]]:
        """Words that match nothing, cut into pieces of an id's shape, so that "AB 123" is named whole."""
        start = 0
        for end, word in enumerate(words, 1):
            if end == len(words) or (end - start >= self._usual_length and re.search(r"\d", word[0])):
                yield _as_pasted(words[start:end]), False
                start = end


@lru_cache(maxsize=2)
def _spellings(incidents: Incidents) -> _Spellings:
    return _Spellings(incidents.ids.tolist())


def _as_pasted(words: list[re.Match[str]]) -> str:
    return words[0].string[words[0].start() : words[-1].end()]


def _plain(word: str) -> str:
    # Folding every one of 100,000 ids would take most of a second, and nearly all need only their case changed.
    return (word.lower() if word.isascii() and "." not in word else fold(word).replace("‐", "-")).lstrip("0")

"""Free text as evidence: reports that share rare words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from core.incidents.sensitive import scorable_words
from core.series.evidence.parameters import ALIKE_SHARE, COMMONEST_SHARE, STEEPNESS

_GRADES = 1000


@dataclass(frozen=True, eq=False)
class Narratives:
    """`weights` is crimes by `words`: each word's rarity, with every report scaled to length 1."""

    words: np.ndarray
    weights: sparse.csr_array

    @classmethod
    def build(cls, texts: pd.Series) -> "Narratives":
        """Words of three letters or more, less those for protected traits and those too rare or common to tell."""
        split = pc.utf8_split_whitespace(pa.array(scorable_words(texts).fillna("").tolist(), pa.string()))
        tokens = pc.dictionary_encode(pc.list_flatten(split))
        cells = (np.asarray(pc.list_parent_indices(split)), np.asarray(tokens.indices))
        has = sparse.csr_array((np.ones(len(tokens), bool), cells), (len(texts), len(tokens.dictionary)))
        reports, written = has.sum(axis=0), texts.notna().sum()
        telling = (reports > 1) & (reports <= max(COMMONEST_SHARE * written, 10))
        kept = np.flatnonzero(telling & (np.asarray(pc.utf8_length(tokens.dictionary)) >= 3))
        weights = has[:, kept] @ sparse.diags_array(np.log((written + 1) / reports[kept]))
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights = sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ weights
        return cls(np.asarray(tokens.dictionary.take(kept), object), weights.tocsr().astype(np.float32))

    def log_ratios(self, crimes: np.ndarray) -> np.ndarray:
        """For every report, the evidence from how few others are worded as much like these (less itself)."""
        own = self.weights[crimes]
        if not own.nnz:
            return np.zeros(self.weights.shape[0])
        likeness = self.weights @ own.sum(axis=0)
        likeness[crimes] -= own.power(2).sum(axis=1)
        written = np.diff(self.weights.indptr) > 0
        grades = (np.maximum(likeness, 0) * (_GRADES / max(likeness.max(), 1e-6))).round().astype(int)
        others = np.bincount(np.delete(grades, crimes), np.delete(written, crimes), _GRADES + 1)
        share = (np.cumsum(others[::-1])[::-1] + 1) / (others.sum() + 1)
        return np.log(1 - ALIKE_SHARE + ALIKE_SHARE * STEEPNESS * share ** (STEEPNESS - 1))[grades] * written

    def shared_words(self, crimes: np.ndarray, others: np.ndarray) -> list[str]:
        """The most telling words that two groups of reports have in common. A report is not matched with itself."""
        one, other = self.weights[crimes], self.weights[others]
        overlap = one.sum(axis=0) * other.sum(axis=0) - self.weights[np.intersect1d(crimes, others)].power(2).sum(
            axis=0
        )
        found = np.flatnonzero(overlap > 1e-4)
        return self.words[found[np.argsort(-overlap[found], kind="stable")[:4]]].tolist()

"""The evidence method: series as the best explanation of the data against the local background."""

from core.series.evidence.explanation import explain, fit_reports, similar
from core.series.evidence.follow_up import Match, Tempo, match_closed, tempo_of
from core.series.evidence.model import EvidenceModel, detect, expected_by_chance, find_series, fit_evidence, search_file
from core.series.evidence.planting import plant_series
from core.series.evidence.search import rank_similar

__all__ = [
    "EvidenceModel",
    "Match",
    "Tempo",
    "detect",
    "expected_by_chance",
    "explain",
    "find_series",
    "fit_evidence",
    "fit_reports",
    "match_closed",
    "plant_series",
    "rank_similar",
    "search_file",
    "similar",
    "tempo_of",
]

from core.series.labels import series_codes, with_series
from tests.core.series.crime_tables import incidents_of, rows


def test_a_series_that_is_mostly_a_known_one_joins_it_and_any_other_stands_apart():
    incidents = incidents_of(rows("a", 0, 0, range(9), series=["A"] * 5 + [None] * 4))
    laid_over = {"a000": "X", "a001": "X", "a005": "X", "a004": "Y", "a006": "Y", "a007": "Y"}
    assert with_series(incidents, laid_over).table["series"].fillna("-").tolist() == list("AAAAYAYY-")


def test_only_series_of_three_are_scored():
    incidents = incidents_of(rows("a", 0, 0, range(6), series=["A", "B", "A", "B", "A", None]))
    assert series_codes(incidents).tolist() == [0, -1, 0, -1, 0, -1]

from datetime import date

import pytest

from core.units import Units
from core.words import chance, counted, in_sentence, listed, period


@pytest.mark.parametrize(
    ("units", "metres", "words"),
    [
        (Units.KILOMETRES, 347, "350 m"),
        (Units.KILOMETRES, 999, "1 km"),
        (Units.KILOMETRES, 123_456, "120 km"),
        (Units.MILES, 152.4, "500 ft"),
        (Units.MILES, 4023.36, "2.5 mi"),
    ],
)
def test_distances(units, metres, words):
    assert units.distance(metres) == words


def test_a_square_mile():
    assert Units.MILES.area(2.589988) == "1 sq mi"


def test_a_chance_never_claims_certainty():
    assert [chance(p) for p in (0, 0.42, 1)] == ["<1%", "42%", ">99%"]


def test_phrases():
    assert counted(1204, "crime") == "1,204 crimes"
    assert listed(["place", "hours", "entry"]) == "place, hours and entry"
    assert [in_sentence(label) for label in ("Entry point", "M.O. codes")] == ["entry point", "M.O. codes"]
    assert listed(["place"]) == "place"
    assert period(date(2026, 2, 3), date(2026, 3, 9)) == "3 Feb – 9 Mar 2026"
    assert period(date(2025, 12, 30), date(2026, 1, 2)) == "30 Dec 2025 – 2 Jan 2026"

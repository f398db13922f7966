from datetime import datetime, timedelta

import pytest

from core.reports.series_layout import graph_words, timeline
from core.series.cores.inspection import Edge, FeatureCohesion, Inspection, Node
from core.series.dossier import Crime


def crimes_at(*hours, hour_known=True):
    times = [datetime(2026, 2, 3) + timedelta(hours=hour) for hour in hours]
    return [Crime(f"c{n}", n, time, time, hour_known, None, None) for n, time in enumerate(times, 1)]


def labels(line):
    return [label for _, label in line.ticks]


def test_every_crime_of_a_pile_has_its_own_lane():
    line = timeline(crimes_at(*[9] * 12, 500))
    assert [lane for _, _, lane in line.dots] == [*range(12), 0]
    assert line.lanes == 12


def test_one_day_is_marked_in_hours():
    line = timeline(crimes_at(9.5, 11, 13.75))
    assert labels(line) == ["09:00\n3 Feb 2026", "10:00", "11:00", "12:00", "13:00", "14:00"]
    assert [place for _, place, _ in line.dots] == pytest.approx([10, 40, 95])


def test_a_night_names_the_new_day():
    assert labels(timeline(crimes_at(22, 25.5))) == [
        "22:00\n3 Feb 2026",
        "23:00",
        "00:00\n4 Feb 2026",
        "01:00",
        "02:00",
    ]


def test_unknown_hours_and_long_series_are_marked_in_days():
    assert labels(timeline(crimes_at(0, 0, hour_known=False))) == ["3 Feb 2026", "4 Feb 2026"]
    assert labels(timeline(crimes_at(9, 220))) == [f"{day} Feb 2026" for day in range(3, 14, 2)]


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (["ab", "bc"], "Links join all 3 crimes. Most weight is on entry (70%) and place (28%)."),
        (["ab", "bx", "xc"], "Links join 2 of the 3 crimes. Most weight is on entry (70%) and place (28%)."),
        (["ax"], "No two of these crimes are linked."),
    ],
)
def test_the_graph_is_summed_up_by_links_between_members(links, expected):
    weights = {"Place": 0.28, "Days apart": 0.02, "Entry": 0.7}
    features = tuple(FeatureCohesion(label, label, 1, 1, True, weight) for label, weight in weights.items())
    nodes = tuple(Node(name, name != "x", 0, 0, False) for name in "abcx")
    edges = tuple(Edge(*link, 1) for link in links)
    assert graph_words(Inspection(features, nodes, edges, (), 0, (), 3, 3, 0.5)) == expected

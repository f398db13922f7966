import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest

from core.reports.bulletin import map_caption
from core.reports.map_picture import LABEL_RADIUS_PX, frame_of, map_picture
from core.reports.snapshot import Position, Site, Snapshot
from core.units import Units
from tests.core.reports import samples


def drawn(snapshot, units=Units.KILOMETRES):
    return map_picture(snapshot, None, frame_of(snapshot, 400, 300), units)


def label_places(svg):
    groups = [each for each in ElementTree.fromstring(svg) if each.get("class", "").startswith("crime")]
    return [complex(*map(float, re.findall(r"-?[\d.]+", each.get("transform"))[:2])) for each in groups]


def test_a_stored_position_puts_each_crime_on_its_web_mercator_pixel():
    # At zoom 15 the equator is 256 * 2**15 pixels long, so 0.004 degrees are 93.2 pixels.
    snapshot = Snapshot(sites=(Site(1, 0, 10), Site(2, 0.004, 10.004)), position=Position((0, 10), 15))
    assert label_places(drawn(snapshot)) == pytest.approx([200 + 150j, 293.2 + 56.8j], abs=0.1)


@pytest.mark.parametrize(
    ("units", "name", "metres"), [(Units.KILOMETRES, "200 m", 200), (Units.MILES, "0.2 mi", 321.9)]
)
def test_the_scale_bar_is_as_long_as_it_says(units, name, metres):
    svg = drawn(Snapshot(sites=(Site(1, 0, 0),), position=Position((0, 0), 15)), units)
    assert f">{name}<" in svg
    assert float(re.search(r"v5h([\d.]+)", svg)[1]) == pytest.approx(metres / 4.777, abs=0.1)


def test_numbers_at_one_address_do_not_cover_each_other():
    places = label_places(drawn(Snapshot(sites=tuple(Site(number, 48, 2) for number in range(1, 26)))))
    assert min(abs(a - b) for a, b in combinations(places, 2)) > 2 * LABEL_RADIUS_PX - 0.2


def test_a_wide_outer_region_runs_off_the_map_rather_than_shrink_the_crimes():
    snapshot = replace(samples.snapshot(), position=None)
    (profile,) = snapshot.profiles
    wide = replace(
        snapshot, profiles=(replace(profile, heat=replace(profile.heat, view=profile.heat.view.grown(9000))),)
    )
    frame = frame_of(wide, 400, 300)
    assert frame.zoom == pytest.approx(frame_of(snapshot, 400, 300).zoom, abs=0.5)
    assert "runs off the map" in map_caption(wide, frame, Units.KILOMETRES)


def test_crimes_either_side_of_the_antimeridian_stay_in_the_picture():
    west, east = label_places(drawn(Snapshot(sites=(Site(1, -17, 179.99), Site(2, -17, -179.99)))))
    assert 0 < west.real < 100
    assert 300 < east.real < 400

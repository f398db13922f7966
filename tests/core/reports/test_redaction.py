from dataclasses import replace

import numpy as np
import pytest
import shapely

from core.geography.projection import LocalProjection
from core.reports.bundle import write_bundle
from core.reports.map_picture import decode_png
from core.reports.offline import offline_html
from core.reports.redaction import for_others
from core.units import Units
from tests.core.reports import samples

SECRETS = ("tricycle", "juniper", "suspect row")


@pytest.fixture(scope="module")
def bundle():
    return samples.bundle()


def snapshot_of(bundle):
    return bundle.chapters[0].snapshot


@pytest.mark.parametrize("write", [write_bundle, lambda bundle: offline_html(bundle, Units.KILOMETRES)])
def test_narratives_addresses_and_address_lists_are_only_in_a_full_export(bundle, write):
    full, redacted = (write(each).decode().lower() for each in (bundle, for_others(bundle)))
    assert [secret for secret in SECRETS if secret in full] == list(SECRETS)
    assert [secret for secret in SECRETS if secret in redacted] == []
    assert "it began at [address withheld]." in redacted
    assert "skylight in 6 of 7" in redacted


def degrees(snapshot):
    return [mark.latitude for mark in snapshot.marks], [mark.longitude for mark in snapshot.marks]


def test_no_exact_place_is_left_and_none_moves_beyond_its_square(bundle):
    before, after = snapshot_of(bundle), snapshot_of(for_others(bundle))
    text = write_bundle(for_others(bundle)).decode()
    exact = [*degrees(before)[0], *degrees(before)[1], *before.anchors[0]]
    assert [value for value in exact if f"{value}" in text] == []
    metres = LocalProjection(48, 2).to_metres
    assert np.abs(np.subtract(metres(*degrees(before)), metres(*degrees(after)))).max() < 110


def test_the_profile_loses_its_peaks_on_the_crimes_but_keeps_its_regions(bundle):
    before, after = (snapshot_of(each).profiles[0].heat for each in (bundle, for_others(bundle)))

    def sharpest_step(heat):
        opacity = np.asarray(decode_png(heat.png).convert("RGBA").resize((280, 280)), float)[..., 3]
        return np.abs(np.diff(opacity)).max()

    assert sharpest_step(after) < sharpest_step(before) / 2
    exact, rounded = (
        shapely.union_all([shapely.Polygon(ring) for ring in each.outlines[-1].rings]) for each in (before, after)
    )
    assert exact.intersection(rounded).area > 0.6 * exact.union(rounded).area


def test_places_within_one_square_cannot_be_told_apart(bundle):
    rounded = snapshot_of(for_others(bundle))
    nudged = tuple(
        replace(site, latitude=site.latitude + 0.0005, longitude=site.longitude - 0.0005) for site in rounded.sites
    )
    moved = replace(bundle, chapters=(replace(bundle.chapters[0], snapshot=replace(rounded, sites=nudged)),))
    assert snapshot_of(for_others(moved)).sites == rounded.sites

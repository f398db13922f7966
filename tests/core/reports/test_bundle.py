import json
from functools import reduce
from operator import getitem

import pytest
from PIL import Image

from core.errors import InputError
from core.reports.bundle import read_bundle, write_bundle
from core.reports.map_picture import encode_png
from core.reports.offline import offline_html
from core.units import Units
from tests import ROOT
from tests.core.reports import samples

SNAPSHOT = ("chapters", 0, "snapshot")
HEAT = (*SNAPSHOT, "profiles", 0, "heat")
FIRST_CRIME = (*SNAPSHOT, "dossier", "members", 0)


@pytest.fixture(scope="module")
def content():
    return write_bundle(samples.bundle())


def read(tmp_path, content):
    (tmp_path / "study.json").write_bytes(content)
    return read_bundle(tmp_path / "study.json")


def edited(content, path, value):
    document = json.loads(content)
    reduce(getitem, path[:-1], document)[path[-1]] = value
    return json.dumps(document).encode()


def test_a_bundle_reads_back_the_same(tmp_path, content):
    assert read(tmp_path, content) == samples.bundle()


def test_what_format_1_stored_can_still_be_read_and_drawn():
    # Views are stored in this form too. If this fails, the change needs a migration; do not rewrite the file.
    bundle = read_bundle(ROOT / "tests/format_1/bundle.json")
    assert "They came by the roof." in offline_html(bundle, Units.KILOMETRES).decode()


def test_a_dataset_id_in_a_bundle_is_ignored(tmp_path, content):
    assert read(tmp_path, edited(content, (*SNAPSHOT, "dataset_id"), "abc")).chapters[0].snapshot.dataset_id is None


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("format",), "throughline case study 2"),
        (("chapters",), []),
        ((*SNAPSHOT, "dossier", "members"), []),
        ((*SNAPSHOT, "sites", 0, "latitude"), 91),
        ((*FIRST_CRIME, "number"), "<b>"),
        ((*FIRST_CRIME, "probability"), float("nan")),
        ((*FIRST_CRIME, "occurred_from"), "2030-01-01T00:00:00"),
        ((*FIRST_CRIME, "occurred_to"), "2026-03-02T16:00:00Z"),
        ((*HEAT, "png"), "not a picture"),
        ((*HEAT, "png"), encode_png(Image.new("1", (3000, 3000)))),
        ((*HEAT, "bounds", "north"), -80),
    ],
    ids=lambda each: each[-1] if isinstance(each, tuple) else "",
)
def test_a_damaged_bundle_is_refused(tmp_path, content, path, value):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, edited(content, path, value))


@pytest.mark.parametrize("other", [b"", b"id,date\n1,2026-01-01", b"[" * 10_000, b"\x80\x04."], ids=range(4))
def test_another_kind_of_file_is_refused(tmp_path, other):
    with pytest.raises(InputError, match="not a case study bundle"):
        read(tmp_path, other)


def test_the_size_limit_holds_both_ways(tmp_path, content, monkeypatch):
    monkeypatch.setattr("core.reports.bundle.MAX_BUNDLE_MB", 0.001)
    with pytest.raises(InputError, match="larger"):
        read(tmp_path, content)
    with pytest.raises(InputError, match="split it"):
        write_bundle(samples.bundle())

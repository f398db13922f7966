import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.casework.datasets import datasets
from core.casework.datasets.arrivals import last_arrival
from core.casework.datasets.importing import change_reading
from core.casework.datasets.reviewing import import_upload, load_draft, preview_upload, save_draft
from core.casework.datasets.versioning import choose_offences, create_dataset, undo_import
from core.casework.exploring import EVERYTHING, Exploration, save_filter
from core.errors import InputError
from core.geography.bounds import Bounds
from core.incidents.options import ReadOptions
from core.incidents.reading import read_export
from core.progress import silent
from core.storage.uploads import stage_upload, staged_upload

HEADER = "case_no,date,lat,lon,offence,beat,entry,mo_codes,narrative,victim_name\n"
MONDAY = HEADER + (
    "1,13/03/2024 10:00,42.31,-71.11,Burglary,North,Door,051 052,Rear door forced,Alpha\n"
    "2,14/03/2024 11:00,42.32,-71.12,Burglary,South,Window,051,Glass broken at the rear,Bravo\n"
    "3,15/03/2024 12:00,42.33,-71.13,Theft,South,,052,Bicycle (red) taken,Delta\n"
    "4,16/03/2024 13:00,,,Burglary,South,Door,,,Echo\n"
)
TUESDAY = HEADER + (
    "2,02/03/2024 11:00,42.32,-71.12,Burglary,South,Roof,51,Glass broken at the rear,Bravo\n"
    "5,01/04/2024 09:00,42.34,-71.14,Burglary,North,Door,52,,Golf\n"
    "6,02/04/2024 09:00,42.35,-71.15,Theft,North,,,,Hotel\n"
)


def upload(workspace, text):
    return stage_upload(workspace, io.BytesIO(text.encode()), "export.csv", "analyst")


def load_file(workspace, text, offences=(), **options):
    """Import as the page does: into the dataset that the file is offered to, and in that dataset's way."""
    preview = preview_upload(workspace, silent, upload_id=(upload_id := upload(workspace, text)))
    draft = load_draft(workspace, upload_id)
    save_draft(
        workspace, replace(draft, offences=offences or draft.offences, options=replace(draft.options, **options))
    )
    result = import_upload(workspace, silent, upload_id=upload_id, reviewed=preview["version_id"], user="analyst")
    return datasets.version(workspace, result["version_id"])


def roles_in(preview):
    return {column["name"]: column["role"] for column in preview["columns"]}


def test_tomorrows_export_adds_and_amends_and_leaves_the_earlier_version(workspace):
    first = load_file(workspace, MONDAY, ["Burglary"])
    before = datasets.load(workspace, first.id)
    second = load_file(workspace, TUESDAY, ["Burglary"])
    assert (second.dataset_id, second.number, second.added, second.amended) == (first.dataset_id, 2, 2, 1)
    table = datasets.load(workspace, second.id).table
    assert table[["incident_id", "mo:entry"]].to_numpy().tolist() == [
        ["2", "Roof"],
        ["1", "Door"],
        ["4", "Door"],
        ["5", "Door"],
    ]
    assert table["mo:mo_codes"].iloc[-1] == "052"
    assert datasets.new_ids(workspace, second.id) == ["5"]
    assert before.table["mo:entry"].tolist() == ["Door", "Window", "Door"]
    assert datasets.list_datasets(workspace) == [second]


def test_the_same_export_again_changes_no_incident(workspace):
    first, second = load_file(workspace, MONDAY), load_file(workspace, MONDAY.replace("victim_name", "surname"))
    assert second == first
    assert not last_arrival(workspace, first).changed


def test_a_stored_version_equals_what_was_read(workspace, tmp_path):
    (tmp_path / "export.csv").write_text(MONDAY)
    stored = datasets.load(workspace, load_file(workspace, MONDAY).id)
    assert stored.fingerprint == read_export(tmp_path / "export.csv").incidents.fingerprint


def test_a_dataset_keeps_its_roles_for_a_header_in_any_order_and_takes_them_with_it(workspace):
    first = load_file(workspace, MONDAY, columns=(("ignored", "entry"),))
    changed = MONDAY.replace("lat,lon", "LON,LAT").replace("victim_name", "unit")
    preview = preview_upload(workspace, silent, upload_id=upload(workspace, changed))
    assert (preview["version_id"], roles_in(preview)["entry"]) == (first.id, "ignored")
    datasets.delete_dataset(workspace, first.dataset_id)
    assert load_draft(workspace, preview["upload_id"]).dataset_id is None
    assert roles_in(preview_upload(workspace, silent, upload_id=upload(workspace, MONDAY)))["entry"] == "mo"


def test_the_review_says_what_will_change_and_saves_nothing(workspace):
    first = load_file(workspace, MONDAY)
    changes = preview_upload(workspace, silent, upload_id=upload(workspace, TUESDAY + MONDAY.splitlines()[1]))[
        "changes"
    ]
    assert (changes["added"], changes["amended"], changes["unchanged"]) == (2, 1, 1)
    assert changes["examples"] == [
        ("2", "Time", "2024-03-14 11:00", "2024-03-02 11:00"),
        ("2", "Entry", "Window", "Roof"),
    ]
    assert datasets.list_datasets(workspace) == [first]


def test_a_review_that_another_import_has_overtaken_is_not_saved(workspace):
    load_file(workspace, MONDAY)
    preview = preview_upload(workspace, silent, upload_id=upload(workspace, MONDAY))
    load_file(workspace, TUESDAY)
    with pytest.raises(InputError, match="Someone changed"):
        import_upload(workspace, silent, upload_id=preview["upload_id"], reviewed=preview["version_id"], user="")


def test_imports_are_undone_one_by_one_and_every_version_still_opens(any_workspace):
    workspace = any_workspace
    first, second = load_file(workspace, MONDAY), load_file(workspace, TUESDAY)
    third = load_file(workspace, TUESDAY, columns=(("ignored", "entry"),))
    back = undo_import(workspace, choose_offences(workspace, first.dataset_id, ["Theft"]))
    assert datasets.new_ids(workspace, back.id) == ["5", "6"]
    assert datasets.reading_options(workspace, back).roles["entry"][0] == "mo"
    start = undo_import(workspace, back)
    held = [datasets.records(workspace, each).incidents.fingerprint for each in (first, second, third, back, start)]
    assert (held[3:], len(set(held))) == ([held[1], held[0]], 3)
    with pytest.raises(InputError, match="only its first import"):
        undo_import(workspace, start)


def test_a_version_stores_only_what_changed(workspace):
    rng = np.random.default_rng(0)
    rows = [f"{n},2024-03-{1 + n // 200:02} 10:{n % 60:02},{42.3 + rng.random() / 9},-71.1\n" for n in range(5_000)]
    dataset_id = load_file(workspace, "case_no,date,lat,lon\n" + "".join(rows[:4_850])).dataset_id
    first = sum(map(len, datasets.ledger(workspace, dataset_id)))
    for end in range(4_880, 5_001, 30):
        latest = load_file(workspace, "case_no,date,lat,lon\n" + "".join(rows[end - 200 : end]))
    assert (latest.number, latest.incidents) == (6, 5_000)
    assert sum(map(len, datasets.ledger(workspace, dataset_id))) < 1.06 * first


def test_a_code_book_is_added_and_removed_without_a_file(workspace):
    with_book = change_reading(workspace, load_file(workspace, MONDAY), "Added", code_book={"51": "Pried"})
    without = change_reading(workspace, with_book, "Removed", code_book={})
    assert [datasets.load(workspace, each.id).fields[1].words("051") for each in (with_book, without)] == [
        "Pried",
        "051",
    ]


def test_names_are_unique(workspace):
    first = load_file(workspace, MONDAY)
    second = load_file(workspace, "date,y,x\n2024-03-05,42.3,-71.1\n")
    assert (first.name, second.name) == ("export", "export (2)")
    with pytest.raises(InputError, match='already a dataset called "export"'):
        datasets.rename_dataset(workspace, second.dataset_id, " EXPORT ")
    datasets.rename_dataset(workspace, first.dataset_id, "Export")


def test_names_reach_neither_the_preview_nor_the_store(workspace):
    upload_id = upload(workspace, MONDAY)
    assert "Alpha" not in str(preview_upload(workspace, silent, upload_id=upload_id))
    version_id = import_upload(workspace, silent, upload_id=upload_id, reviewed=None, user="")["version_id"]
    assert "Echo" not in datasets.rejected_rows(workspace, version_id).to_csv()
    assert "Alpha" not in datasets.records(workspace, datasets.version(workspace, version_id)).rows.to_csv()
    with pytest.raises(InputError, match="no longer"), staged_upload(workspace, upload_id):
        pass


def test_a_preview_asks_rather_than_guesses(workspace):
    preview = preview_upload(workspace, silent, upload_id=upload(workspace, TUESDAY))
    assert (preview["answer"], len(preview["columns"])) == ("DATE_ORDER", 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MONDAY.replace("/03/", "/06/").replace("42.3", "42.4"), "for other incidents"),
        (TUESDAY.replace("42.3", "34.0").replace("-71.", "-118."), "far from"),
        (HEADER + "9,,,,Theft,,,,,\n", "No row has both"),
    ],
    ids=["reused ids", "another city", "no usable rows"],
)
def test_a_failed_import_changes_nothing(workspace, text, message):
    first = load_file(workspace, MONDAY)
    with pytest.raises(InputError, match=message):
        load_file(workspace, text)
    assert datasets.versions(workspace, first.dataset_id) == [first]


def test_a_known_fallback_point_holds_for_a_small_export(workspace):
    rows = [f"{n},2024-03-05 10:00,{42.3 + n / 1000 * (n > 20)},-71.1\n" for n in range(60)]
    load_file(workspace, "case_no,date,lat,lon\n" + "".join(rows))
    version = load_file(workspace, "case_no,date,lat,lon\n99,2024-03-06 10:00,42.3,-71.1\n")
    assert datasets.load(workspace, version.id).table["fallback_place"].iloc[-1]


def test_a_correction_in_a_file_with_no_ids_amends_its_incident(workspace):
    text = "date,lat,lon\n" + "".join(f"2024-03-{day} 10:00,42.3{day},-71.1\n" for day in range(10, 30))
    load_file(workspace, text)
    corrected = text.replace("03-15 10:00", "03-15 11:00").replace("42.320", "42.399")
    version = load_file(workspace, corrected)
    assert (version.incidents, version.added, version.amended) == (20, 0, 2)
    assert load_file(workspace, corrected) == version


def test_what_is_no_longer_scored_leaves_earlier_incidents_too(workspace):
    load_file(workspace, MONDAY)
    book = {"51": "Pried", "52": "Suspect is homeless"}
    incidents = datasets.load(
        workspace, load_file(workspace, TUESDAY, code_book=book, columns=(("ignored", "entry"),)).id
    )
    assert [(field.name, field.words("051")) for field in incidents.fields] == [("mo_codes", "Pried")]
    assert set(incidents.table["mo:mo_codes"].dropna()) == {"051"}


def test_chosen_offences_make_a_version(workspace):
    dataset_id = load_file(workspace, MONDAY).dataset_id
    assert choose_offences(workspace, dataset_id, ["Theft"]).incidents == 1
    assert datasets.latest_version(workspace, dataset_id).number == 2


def test_a_deleted_dataset_cannot_be_loaded(workspace):
    version = load_file(workspace, MONDAY)
    datasets.load(workspace, version.id)
    datasets.delete_dataset(workspace, version.dataset_id)
    with pytest.raises(InputError, match="no longer"):
        datasets.load(workspace, version.id)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"first_day": "2024-03-14", "last_day": "2024-03-15"}, "23"),
        ({"offences": ["Theft"]}, "3"),
        ({"districts": ["North"]}, "1"),
        ({"mo": [["entry", "Door"], ["entry", "Window"]]}, "124"),
        ({"mo": [["mo_codes", "051"], ["mo_codes", "052"]]}, "1"),
        ({"text": "REAR glass"}, "2"),
        ({"text": '"rear door"'}, "1"),
        ({"text": "(red"}, "3"),
        ({"area": Bounds(42.315, -71.2, 42.325, -71.0)}, "2"),
        ({"unplaced_only": True}, "4"),
    ],
)
def test_filters(workspace, settings, expected):
    version = load_file(workspace, MONDAY)
    found = Exploration.of(workspace, version.id, save_filter(workspace, version.dataset_id, settings))
    assert "".join(found.column("incident_id")) == expected


def test_pages_of_rows_are_newest_first_unless_sorted(workspace):
    found = Exploration.of(workspace, load_file(workspace, MONDAY).id, EVERYTHING)
    assert [(row["incident_id"], row["latitude"]) for row in found.page(0, 2)] == [("4", "None"), ("3", "Known")]
    assert [row["offence"] for row in found.page(0, 1, "offence", descending=True)] == ["Theft"]


def test_a_file_is_offered_to_the_dataset_that_holds_its_incidents(workspace):
    first = load_file(workspace, MONDAY)
    create_dataset(
        workspace, "Later", read_export(pd.read_csv(io.StringIO(TUESDAY)).tail(2), ReadOptions(day_first=True)).records
    )
    assert preview_upload(workspace, silent, upload_id=upload(workspace, MONDAY))["version_id"] == first.id


def test_a_usual_sheet_that_the_next_file_lacks_is_forgotten(workspace):
    load_file(workspace, MONDAY, sheet="March")
    preview = preview_upload(workspace, silent, upload_id=upload(workspace, TUESDAY))
    assert (preview["changes"]["added"], load_draft(workspace, preview["upload_id"]).options.sheet) == (2, None)

"""A dataset's own rows change nothing, and a file in overlapping parts gives what it gives whole."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.incidents.options import ReadOptions
from core.incidents.reading import read_export
from core.incidents.times import DAY_FIRST
from core.incidents.updating.changes import changes_between

KINDS = ["numbered", "unnumbered", "several rows", "utc"]


def export(kind, seed, count=400):
    """With the things that a few rows cannot show: dummy midnights, HHMM, dropped zeros, swaps and a fallback point."""
    rng = np.random.default_rng(seed)
    day = pd.Timestamp("2024-01-13") + pd.to_timedelta(np.sort(rng.integers(0, 50, count)), unit="D")
    minute = np.where(rng.random(count) < 0.15, 0, rng.choice([5, 20, *range(480, 1440, 5)], count))
    north, east = (42.3 + rng.random(count) / 20).round(6), (-71.1 + rng.random(count) / 20).round(6)
    luck = rng.random(count)
    north[luck < 0.08], east[luck < 0.08] = 42.333333, -71.088888
    north[luck > 0.97], east[luck > 0.97] = east[luck > 0.97], north[luck > 0.97]
    north[(luck > 0.95) & (luck <= 0.97)] = east[(luck > 0.95) & (luck <= 0.97)] = 0
    rows = pd.DataFrame({"case_no": [f"0{number}" for number in range(1000, 1000 + count)], "lat": north, "lon": east})
    rows = rows.assign(date=day.strftime("%d/%m/%Y"), time=minute // 60 * 100 + minute % 60)
    rows["offence"] = rng.choice(["Burglary", "Theft", "Robbery"], count)
    rows["mo_codes"] = rng.choice(["51", "051 052", "052 110", "110", ""], count)
    rows["stolen"] = rng.choice(["Cash, Laptop", "Cash", "Laptop, TV/radio", "TV/radio, Cash", "TV/radio"], count)
    rows["alarm"], rows["status"] = rng.choice(["Y", "N", "U"], count), rng.choice(["Open", "Closed"], count)
    if kind == "several rows":
        further = rows.sample(count // 3, random_state=seed).assign(
            offence="Assault", alarm=lambda r: r["alarm"].iloc[::-1].to_numpy()
        )
        return pd.concat([rows, further]).sort_index(kind="stable")
    if kind == "utc":
        stamps = day + pd.to_timedelta(minute + 300, unit="min")
        return rows.drop(columns=["case_no", "time"]).assign(date=stamps.strftime("%Y-%m-%dT%H:%M:00Z"))
    return rows.drop(columns="case_no") if kind == "unnumbered" else rows


def add(rows, held=None, **options):
    chosen = ReadOptions(**vars(held.records.options) | options) if held else ReadOptions(**options)
    return read_export(rows.reset_index(drop=True), chosen, held=held and held.records)


def changes(rows, held, **options):
    after = add(rows, held, **options)
    return changes_between(held.incidents, after.incidents, after.ids)


def content(reading):
    """Which of two incidents alike in time, place and offence is numbered first depends on which came first."""
    table = reading.incidents.table
    table = table.assign(incident_id=table["incident_id"].str[:17]).sort_index(axis=1)
    return table.sort_values(list(table), ignore_index=True)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_any_slice_of_a_datasets_own_rows_changes_nothing(kind, seed):
    rows, rng = export(kind, seed), np.random.default_rng(seed)
    whole = add(rows)
    assert whole.report.doubtful > 15
    assert not whole.incidents.table["hour_known"].all()
    slices = [rows.sample(size, random_state=rng) for size in (1, 1, 3, 40, len(rows))]
    slices += [rows.tail(60), rows[rows["lat"] == 0], rows[rows["lat"] < 0], rows[rows["stolen"] == "TV/radio"]]
    slices += [rows[rows["time"] < 24]] if "time" in rows else []
    slices += [rows.head(30).drop(columns=["status", "alarm"]), rows.head(5).rename(columns=str.upper).iloc[:, ::-1]]
    for part in slices:
        again = add(part, whole)
        assert again.incidents.fingerprint == whole.incidents.fingerprint
        assert len(again.records.rows) == len(whole.records.rows)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_any_split_into_overlapping_imports_equals_one_import(kind, seed):
    rows, rng = export(kind, seed), np.random.default_rng(seed)
    if "case_no" not in rows:  # Second crimes at one time and place.
        rows = pd.concat([rows, rows[::15].assign(stolen="Bike")]).sort_index(kind="stable")
    rows = rows.sample(frac=1, random_state=seed) if seed % 2 else rows
    cuts = [0, *sorted(rng.integers(120, len(rows), 4)), len(rows)]
    parts = [rows.iloc[max(0, start - rng.integers(1, 60)) : end] for start, end in pairwise(cuts)]
    held = add(parts[0])
    for position in rng.permutation(len(parts) - 1):
        held = add(parts[position + 1], held)
    pd.testing.assert_frame_equal(content(held), content(add(rows)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("column", "value", "field"),
    [("offence", "Arson", "Offence"), ("lat", 42.3001, "Place"), ("stolen", "Bike", "Stolen")],
)
def test_a_correction_in_a_recent_export_amends_its_incident(kind, column, value, field):
    rows = export(kind, 0).reset_index(drop=True)
    whole, recent = add(rows), rows.tail(150).copy()
    single = recent.drop_duplicates("lat", keep=False).query("lat > 40").index[30]
    recent.loc[single, column] = value
    found = changes(recent, whole)
    assert (found.added, found.amended, found.fields) == (0, 1, {field: 1})
    assert str(value) in found.examples[0][3]
    assert "|" not in found.examples[0][3]


def test_a_row_that_has_lost_its_place_or_date_keeps_the_held_one():
    rows = export("numbered", 0)
    whole, some = add(rows), rows[rows["lat"] > 40].head(3).copy()
    some.iloc[0, [1, 2]], some.iloc[1, 3] = 0, ""
    again = add(some, whole)
    assert (again.report.rejected, again.incidents.fingerprint) == (2, whole.incidents.fingerprint)


@pytest.mark.parametrize("kind", ["numbered", "unnumbered"])
def test_a_file_that_lacks_the_time_or_the_end_keeps_the_held_ones(kind):
    rows = export(kind, 0).assign(date_to="13/04/2024")
    whole, recent = add(rows), rows.tail(60)
    for part in (recent.drop(columns="time"), recent.assign(time=""), recent.drop(columns="date_to")):
        assert add(part, whole).incidents.fingerprint == whole.incidents.fingerprint


def test_a_file_that_lacks_the_level_of_match_keeps_it():
    rows = export("numbered", 0).assign(addr_type=["PointAddress"] * 390 + ["Locality"] * 10)
    whole = add(rows)
    assert add(rows.drop(columns="addr_type"), whole).incidents.fingerprint == whole.incidents.fingerprint
    assert len(add(rows.assign(addr_type="PointAddress"), whole).incidents.located()) > len(whole.incidents.located())


def test_unnumbered_rows_published_again_with_rounded_places_are_amended():
    rows = export("unnumbered", 0)
    found = changes(rows.round({"lat": 3, "lon": 3}), add(rows))
    assert (found.added, list(found.fields)) == (0, ["Place"])


def test_a_late_report_does_not_hide_that_an_export_repeats_its_recent_days():
    rows = export("unnumbered", 0).reset_index(drop=True)
    recent = pd.concat([rows.head(1).assign(lat=42.31), rows.tail(80)])
    recent.loc[360, "stolen"] = "Bike"
    found = changes(recent, add(rows))
    assert (found.added, found.fields) == (1, {"Stolen": 1})


def test_a_field_called_place_does_not_hide_a_move():
    rows = export("numbered", 0).query("lat > 40").assign(place=lambda r: r["stolen"].str[:2])
    assert list(changes(rows.assign(lat=rows["lat"] + 0.003), add(rows, columns=(("mo", "place"),))).fields) == [
        "Place"
    ]


def test_a_column_that_turns_out_to_hold_a_protected_trait_leaves_the_dataset():
    rows = export("numbered", 0).assign(grp=["White"] * 5 + ["White", "Black", "Hispanic", "Asian", "Other"] * 79)
    first = add(rows.head(5))
    assert "mo:grp" in first.records.rows
    assert "mo:grp" not in add(rows, first).records.rows


def test_a_few_rows_of_an_ordinary_field_do_not_bar_it():
    kinds = ["Homeless shelter", "Transient camp", "Shop", *(f"Kind {letter}" for letter in "ABCDEFG")]
    rows = export("numbered", 0).assign(premises=kinds * 40)
    assert changes(rows.head(3), add(rows)).amended == 0


def test_a_column_that_was_the_same_throughout_is_read_once_it_varies():
    rows = export("numbered", 0).assign(domestic=["N"] * 200 + ["Y", "N"] * 100)
    assert add(rows, add(rows.head(200))).report.roles["domestic"] == "mo"


def test_an_order_of_day_and_month_that_the_dataset_contradicts_is_asked_about():
    rows = export("numbered", 0)
    whole, later = add(rows), rows.head(3).assign(case_no=["7", "8", "9"])
    assert (
        str(add(later.assign(date="07/03/2024"), whole).incidents.table["occurred_from"].max().date()) == "2024-03-07"
    )
    with pytest.raises(InputError, match="03/07/2024 could be day-first or month-first"):
        add(later.assign(date="03/07/2024"), whole)
    proved = add(later.assign(date="03/14/2024"), whole)
    assert (proved.incidents.table["occurred_from"].max().day, proved.records.options.formats[DAY_FIRST]) == (14, True)


def test_a_renamed_field_is_the_same_field_from_then_on():
    rows = export("numbered", 0).assign(entry=["Door", "Window", "Roof", "Wall"] * 100)
    renamed = rows.rename(columns={"entry": "way_in"})
    held = add(renamed.tail(1), add(renamed[150:399], add(rows[:200])))
    pd.testing.assert_frame_equal(content(held), content(add(rows)))


@pytest.mark.parametrize("written", ["{}", "{:,}"])
def test_ids_and_places_as_a_spreadsheet_saves_them_are_the_same_incidents(written):
    rows = export("numbered", 0)
    saved = rows.assign(case_no=rows["case_no"].astype(int).map(written.format)).round({"lat": 5, "lon": 5})
    found = changes(saved.tail(20), add(rows))
    assert (found.added, found.amended, found.unchanged) == (0, 0, 20)


def test_a_number_used_again_next_year_leaves_its_first_incident_alone():
    rows = export("numbered", 0)
    whole, reused = add(rows), rows[rows["lat"] > 40].head(1).assign(date="20/01/2025", lat=42.2)
    assert (changes(reused, whole).added, changes(reused, whole).amended) == (1, 0)
    assert changes(reused.assign(lat=0, lon=0), whole).amended == 0
    corrected = changes(reused.assign(date="21/01/2025"), add(reused, whole))
    assert (corrected.added, corrected.fields) == (0, {"Time": 1})


@pytest.mark.parametrize(
    ("kind", "options"), [("utc", {"time_zone": "UTC"}), ("unnumbered", {"columns": (("ignored", "time"),)})]
)
def test_another_way_of_reading_amends_incidents_with_no_id_and_does_not_double_them(kind, options):
    rows = export(kind, 0)
    found = changes(rows, add(rows), **options)
    assert (found.added, list(found.fields)) == (0, ["Time"])
    assert found.amended > 300


def test_another_time_zone_reaches_the_incidents_that_the_file_does_not_repeat():
    rows = export("utc", 0)
    assert content(add(rows.tail(5), add(rows), time_zone="UTC")).equals(content(add(rows, time_zone="UTC")))


def test_a_dataset_keeps_its_numbering():
    rows = export("numbered", 0)
    with pytest.raises(InputError, match="keeps the incident numbers"):
        add(rows, add(rows), columns=(("ignored", "case_no"),))
    with pytest.raises(InputError, match="keeps the incident numbers"):
        add(rows, add(rows), columns=(("incident_id", "status"),))
    assert changes(rows, add(rows.drop(columns="case_no"))).added == 0
    with pytest.raises(InputError, match="lacks the column of the dataset's incident numbers"):
        add(rows.drop(columns="case_no"), add(rows))
    with pytest.raises(InputError, match=r"rounded the incident numbers of 400 rows, as in 1.02E\+10"):
        add(rows.assign(case_no="1.02E+10"), add(rows))

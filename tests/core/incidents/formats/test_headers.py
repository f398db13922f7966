import pytest

from core.incidents.formats.cells import parse_cells

WINDOW = ["Case", "From Date", "From Time", "To Date", "To Time", "Lat", "Lon"]
ROW = "7,2024-03-05,22:00,2024-03-06,07:00,42.3,-71.1"


@pytest.mark.parametrize(
    "header",
    [
        "Case,From,,To,,Lat,Lon\n,Date,Time,Date,Time,,",
        ",From,,To,,,\nCase,Date,Time,Date,Time,Lat,Lon",
        "Case,From,From,To,To,Place,Place\n,Date,Time,Date,Time,Lat,Lon",
        "Burglaries,,,,,,\nCase,From,,To,,Place\n,Date,Time,Date,Time,Lat,Lon",
    ],
)
def test_lower_names_that_repeat_are_joined_to_the_upper(header):
    cells = parse_cells(f"{header}\n{ROW}\n")
    assert (list(cells), cells.index.tolist()) == (WINDOW, [header.count("\n") + 2])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Día,Lugar,,,,Origen\n,Calle,Barrio,X,Y,\n2024-03-05,Sol,Sur,1.5,2.5,Tel", "Día,Calle,Barrio,X,Y,Origen"),
        (",Reported,Offence,\nCase,Date,Code,Class\n1,2024-03-05,22,A", "Case,Reported Date,Offence Code,Class"),
    ],
)
def test_a_column_takes_the_lower_name_or_else_the_upper(text, names):
    assert ",".join(parse_cells(text)) == names


@pytest.mark.parametrize(
    "title", ["Burglaries", ",,Burglaries", "Agency:,Town", "Burglaries,,,Confidential", ",Burglaries,,,Page 1"]
)
def test_a_title_stays_a_title(title):
    cells = parse_cells(f"{title}\nDate,Time,Lat,Lon,Type\n2024-03-05,22:00,42.3,-71.1,A")
    assert list(cells) == ["Date", "Time", "Lat", "Lon", "Type"]


@pytest.mark.parametrize("first", ["A1,unknown,unknown,unknown", "North,Burglary,,"])
def test_a_first_row_of_words_stays_a_row(first):
    cells = parse_cells(f"Case,Date,Lat,Lon\n{first}\nA2,2024-03-05,42.3,-71.1")
    assert (list(cells), len(cells)) == (["Case", "Date", "Lat", "Lon"], 2)

"""Small files for the reading tests."""

import csv

import pytest

from core.incidents.options import ReadOptions
from core.incidents.reading import read_export


def write_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


@pytest.fixture
def read(tmp_path):
    """Read text, or columns given as lists. Columns left out of those are filled with plain valid values."""

    def read(content, **options):
        path = tmp_path / "export.csv"
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            count = len(next(filter(None, content.values())))
            plain = {
                "incident_id": [f"A{row:04}" for row in range(count)],
                "date": ["2024-03-05 10:00"] * count,
                "latitude": [42.300037 + row % 97 / 1000 for row in range(count)],
                "longitude": [-71.1 - row % 89 / 1000 for row in range(count)],
            }
            columns = {name: values for name, values in (plain | content).items() if values is not None}
            write_rows(path, [list(columns), *zip(*columns.values(), strict=True)])
        return read_export(path, ReadOptions(**options))

    return read


def column(reading, name):
    """A column in order of id, with None where it is missing."""
    values = reading.incidents.table.sort_values("incident_id")[name]
    return values.astype(object).where(values.notna(), None).tolist()

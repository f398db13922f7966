import pytest

from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from tests import town


@pytest.fixture
def imported(workspace, tmp_path):
    """Imports rows into one dataset, and returns the finished search."""
    versions = [None]

    def imported(rows):
        versions.append(town.load(workspace, rows, tmp_path, into=versions[-1]))
        return searched(Search(workspace, versions[-1]))

    return imported


@pytest.fixture
def yesterday(imported):
    return imported(town.before_the_last_days(town.town_rows()))


@pytest.fixture
def today(imported, yesterday):
    return lambda: imported(town.town_rows())

"""Pages and their callbacks, called over HTTP with no browser."""

import pytest

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from tests import town
from tests.calling import Caller


@pytest.fixture
def analyst(app_url):
    return Caller(app_url)


@pytest.fixture
def imported(workspace, tmp_path):
    """The town with its skylights confirmed as series n1, just after an import: nothing has been searched."""
    version = town.load(workspace, town.town_rows(), tmp_path)
    curation.confirm(workspace, version.dataset_id, town.SKYLIGHT, Change("analyst"), name="Skylights")
    return version


@pytest.fixture
def search(workspace, imported):
    return searched(Search(workspace, imported))

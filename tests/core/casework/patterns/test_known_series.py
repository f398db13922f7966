import io
from dataclasses import replace

import pytest

from core.casework.datasets import datasets
from core.casework.patterns.known_series import KnownSeries, forget_offenders, link_offenders, train_dataset
from core.casework.patterns.searches import Search
from core.casework.patterns.weights import store_weights, stored_weights
from core.errors import InputError
from core.progress import silent
from core.series.settings import DetectionSettings
from core.storage.uploads import stage_upload
from tests.core.series.crime_tables import town_with_series


@pytest.fixture
def version(workspace):
    return datasets.create_dataset(workspace, "Town", town_with_series(3, count=40))


def link(workspace, version, text):
    return link_offenders(
        workspace, version, stage_upload(workspace, io.BytesIO(text.encode()), "links.csv", "analyst")
    )


def test_a_file_of_offenders_adds_series_without_their_names(workspace, version):
    before = KnownSeries(workspace, version).key
    assert (
        link(workspace, version, "incident,offender\nb001,alpha\nb002,alpha\nb002,beta\nb003,beta\nb009,gamma\n") == 1
    )

    known = KnownSeries(workspace, version)
    assert known.counts() == {"column": 3, "file": 1, "confirmed": 0}
    assert sorted(known.incidents.table["series"].value_counts()) == [1, 3, 6, 6, 6]
    assert "alpha" not in str(known.from_file)
    assert known.key != before

    with pytest.raises(InputError, match="holds no series"):
        link(workspace, version, "incident,offender\nb001,alpha\nb002,beta\n")
    assert KnownSeries(workspace, version).key == known.key
    forget_offenders(workspace, version.dataset_id)
    assert KnownSeries(workspace, version).key == before


def test_trained_weights_are_stored_and_used_until_forgotten(workspace, version):
    train_dataset(workspace, silent, dataset_id=version.dataset_id, version_id=version.id)
    learned, search = (
        stored_weights(workspace, version.dataset_id),
        Search(workspace, version, DetectionSettings("cores")),
    )
    model = search.cores_model()
    assert model.threshold == learned.threshold
    assert model.rule.weights == pytest.approx([weight for _, weight in learned.weights])

    store_weights(workspace, version.dataset_id, None)
    assert replace(search).learned_settings == search.settings

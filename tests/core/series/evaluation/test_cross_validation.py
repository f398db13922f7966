import numpy as np
import pytest

from core.series.evaluation import cross_validation
from core.series.evaluation.cross_validation import folds_of, folds_of_sets
from core.series.labels import labelled, series_codes
from core.series.offence_groups import Grouping
from tests.core.series.crime_tables import background, incidents_of, town_with_series


def test_folds_hold_equal_numbers_of_whole_series():
    town = town_with_series(12)
    folds_by_series = town.table.assign(fold=folds_of(town)).groupby("series")["fold"]
    assert (folds_by_series.nunique() == 1).all()
    assert np.bincount(folds_by_series.first()).tolist() == [3, 3, 3, 3]


def test_a_set_is_scored_in_the_fold_of_the_series_it_matches():
    folds, codes = np.array([0, 0, 1, 1, 2]), np.array([-1, -1, 7, 7, 8])
    assert folds_of_sets([np.array([0, 2, 3]), np.array([0, 1, 4])], folds, codes).tolist() == [1, 0]


def test_every_method_is_scored_on_series_that_it_did_not_learn_from(monkeypatch):
    town, taught, learn = town_with_series(8, count=200), [], cross_validation.learn_weights

    def recording(training, **options):
        taught.append(training.table["series"].value_counts())
        return learn(training, **options)

    monkeypatch.setattr(cross_validation, "learn_weights", recording)
    result = cross_validation.evaluate(town, Grouping(), False, mip_seconds=0.05)

    assert [sizes.tolist() for sizes in taught] == [[6] * 6] * 4
    assert all(sum(name in sizes for sizes in taught) == 3 for name in town.table["series"].dropna())
    assert (result.planted, result.series_count, len(result.methods)) == (False, 8, 9)
    assert all(method.curve.recall_at(0.8) > 0.6 for method in result.methods[:2])
    assert [score.size for score in result.cores] == [3, 4, 5]
    assert result.verdict.startswith(f"The default search lists {result.listed_count} of 8 known series")
    assert result.listed_count >= 6
    for fold, score in enumerate(result.folds):
        tested = (folds_of(town) == fold).sum()
        assert score.good_among_all == pytest.approx(2 * 15 / (tested * (tested - 1) / 2))
        assert score.good_in_graph > 5 * score.good_among_all


def test_without_labels_series_are_planted_and_the_verdict_says_so():
    unlabelled = incidents_of(background(120))
    result = cross_validation.evaluate(unlabelled, Grouping(), True, mip_seconds=0.05)
    assert result.planted
    assert "of 8 series planted in your data" in result.verdict
    assert sum(band.count for band in result.calibration) == result.methods[0].candidate_count
    assert (series_codes(unlabelled) == -1).all()


def test_real_series_that_nobody_labelled_are_not_mistakes():
    town = town_with_series(24, count=300)
    some = town.table[town.table["series"].isin([f"S{number}" for number in range(8)])]
    partly = labelled(town, dict(zip(some["incident_id"], some["series"], strict=True)))
    known = cross_validation.evaluate(partly, Grouping(), False, mip_seconds=0.05)
    assert known.methods[0].curve.recall_at(0.8) > 0.6
    assert known.tally.totals["unchecked"] >= 10

    planted = cross_validation.evaluate(partly, Grouping(), True, mip_seconds=0.05)
    assert sum(band.count - band.real for band in planted.calibration if band.lowest >= 0.6) <= 1

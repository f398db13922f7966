import pickle

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.incidents.table import MoField
from core.series.detection import detect
from core.series.evaluation.planting import plant_series
from core.series.evidence.description import Description
from core.series.evidence.explanation import explain, similar
from core.series.evidence.model import fit_evidence, prior_from
from core.series.evidence.parameters import DEFAULT_PRIOR
from core.series.evidence.prior import shares
from tests.core.series.evidence.scenes import built, ordinary, run_of, together, town
from tests.town import CELLAR, SKYLIGHT, town_rows


def confident(candidates):
    return [candidate for candidate in candidates if candidate.confidence >= 0.8]


@pytest.fixture(scope="module")
def found():
    return detect(town())


def test_the_two_series_are_found_and_nothing_else_is_confident(found):
    assert sorted(sorted(candidate.incident_ids) for candidate in confident(found)) == [CELLAR, SKYLIGHT]
    assert min(found[0].membership) > 0.9
    everyone = [incident_id for candidate in found for incident_id in candidate.incident_ids]
    assert len(everyone) == len(set(everyone))


def test_row_order_and_labels_change_nothing(found):
    rows = town_rows().sample(frac=1, random_state=1)
    assert detect(built(rows.assign(series=np.where(np.arange(len(rows)) % 2, "A", "B")))) == found


def test_other_offences_change_nothing(found):
    others = ordinary(300, seed=4).assign(offence="Robbery", occurred_from=town_rows()["occurred_from"].head(300))
    everything = built(together(town_rows(), others))
    among_all = [each for each in detect(everything) if each.offence_group == "Burglary"]
    assert among_all == detect(everything.take((everything.table["offence"] == "Burglary").to_numpy()))
    assert {each.key for each in confident(among_all)} == {each.key for each in confident(found)}


def test_random_tick_boxes_change_nothing(found):
    rows, rng = town_rows(), np.random.default_rng(0)
    boxes = {f"box {k}": rng.choice(["Yes", "No", None][: 2 + k % 2], len(rows)) for k in range(60)}
    with_boxes = detect(built(rows.assign(**boxes), *map(MoField, boxes)))
    assert [each.key for each in confident(with_boxes)] == [each.key for each in confident(found)]


def test_a_hotspot_with_its_own_way_in_is_not_a_series():
    hotspot = run_of(90, 0, spread_m=60).assign(occurred_from=ordinary(90, seed=5)["occurred_from"])
    assert not confident(detect(built(together(ordinary(700), hotspot))))


def test_a_change_of_habit_does_not_part_a_series():
    run = run_of(20, 100, entry=["Roof"] * 10 + ["Garage"] * 10)
    best = detect(built(together(ordinary(700), run)))[0]
    assert set(best.incident_ids) >= set(run["incident_id"])


def test_a_roaming_offender_is_found_by_a_rare_habit():
    run = run_of(9, 100, spread_m=1500, gap_days=4, entry="Wall", means="Sledgehammer")
    assert set(detect(built(together(ordinary(2500), run)))[0].incident_ids) == set(run["incident_id"])


def test_month_only_dates_at_snapped_points_give_nothing_confident():
    rows = ordinary(600).drop(columns=["entry", "means"]).round({"latitude": 2, "longitude": 2})
    month = rows["occurred_from"].dt.to_period("M")
    rows = rows.assign(occurred_from=month.dt.start_time, occurred_to=month.dt.end_time.dt.floor("s"), hour_known=False)
    assert not confident(detect(built(rows)))


def test_confidence_means_what_it_says_on_planted_series():
    planted = plant_series(built(ordinary(2000, days=730)), np.random.default_rng(0), 40)
    label = planted.table.set_index("incident_id")["series"]
    sure = confident(detect(planted))
    real = [2 * max(label[list(c.incident_ids)].value_counts(), default=0) > len(c.incident_ids) for c in sure]
    assert len(sure) >= 8
    assert np.mean(real) >= 0.8


def test_many_labels_move_the_prior_and_one_pair_hardly_does():
    runs = [run_of(8, 10 * k, seed=k, spread_m=40).assign(series=f"S{k}") for k in range(1, 31)]
    taught = prior_from(built(together(ordinary(600), *runs)))
    barely = prior_from(built(together(ordinary(600), runs[0].head(2))))
    assert shares(taught["tempo"])[1] > 0.5
    assert all(
        shares(barely[name]) == pytest.approx(shares(DEFAULT_PRIOR[name]), abs=0.05) for name in ("tempo", "spread")
    )
    assert prior_from(built(ordinary(50))) is DEFAULT_PRIOR


def test_training_may_have_other_fields(found):
    training = built(together(ordinary(200), run_of(6, 50).assign(series="S")).drop(columns="entry"))
    assert {c.key for c in confident(detect(town(), training=training))} == {c.key for c in confident(found)}


AWKWARD = {
    "one crime": ordinary(1),
    "two crimes": ordinary(2),
    "five crimes": ordinary(5),
    "no M.O.": ordinary(40).drop(columns=["entry", "means"]),
    "blank M.O.": ordinary(40).assign(entry=pd.Series(dtype="str"), narrative=""),
    "every value different": ordinary(40)
    .assign(entry=list(map(str, range(40))), offence=list(map(str, range(40))))
    .drop(columns="means"),
    "one moment": ordinary(60).assign(occurred_from=pd.Timestamp("2025-01-01")),
    "all alike": run_of(200, 0, spread_m=0, gap_days=0.2),
    "centuries and oceans apart": together(ordinary(40), run_of(2, -45_000).assign(latitude=-40.0, longitude=100.0)),
    "a window of years": ordinary(40).assign(occurred_to=pd.Timestamp("2031-01-01")),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_files_give_probabilities(name):
    found = detect(built(AWKWARD[name]))
    model = pickle.loads(pickle.dumps(fit_evidence(built(AWKWARD[name]), DEFAULT_PRIOR, found)))
    ids = list(model.incidents.ids[:3])
    explanation = explain(Description(model, model.crimes_of(ids)))
    fits = explanation.members + explanation.near_misses + similar(Description(model, model.crimes_of(ids[:1])))
    assert all(0 <= fit.probability <= 1 and all(np.isfinite(r.weight) for r in fit.reasons) for fit in fits)
    assert all(0 <= c.confidence < 1 and len(c.membership) == len(c.incident_ids) >= 3 for c in found)


def test_a_file_with_no_place_has_no_series_and_no_model():
    nowhere = built(ordinary(10).assign(fallback_place=True))
    assert detect(nowhere) == []
    with pytest.raises(InputError, match="usable place"):
        fit_evidence(nowhere, DEFAULT_PRIOR, [])


def test_planting_keeps_the_file_and_its_way_of_recording():
    rows = ordinary(300).assign(series="old", hour_known=False, codes="01 02")
    incidents = built(rows.assign(occurred_from=rows["occurred_from"].dt.normalize()), MoField("codes", "codes"))
    table = plant_series(incidents, np.random.default_rng(3), 6).table
    planted = table[table["series"].notna()]
    assert len(table) - len(planted) == 300
    assert planted["series"].nunique() == 6
    assert planted["series"].value_counts().min() >= 3
    assert (planted["occurred_from"] == planted["occurred_from"].dt.normalize()).all()
    assert planted["occurred_from"].between(*incidents.table["occurred_from"].iloc[[0, -1]]).all()
    assert planted["latitude"].isin(rows["latitude"]).all()
    assert table["incident_id"].is_unique
    assert table.dtypes.equals(incidents.table.dtypes)
    with pytest.raises(InputError, match="20 or more"):
        plant_series(built(ordinary(5)), np.random.default_rng(0))

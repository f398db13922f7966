import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.incidents.table import MoField
from core.series.evidence import explanation as questions
from core.series.evidence.closed_series import match_closed
from core.series.evidence.description import Description
from core.series.evidence.features.narratives import Narratives
from core.series.evidence.model import search_file
from core.series.evidence.weighing import rank_similar
from core.units import Units
from tests.core.series.evidence.scenes import built, ordinary, run_of, together, town
from tests.town import CELLAR, SKYLIGHT


@pytest.fixture(scope="module")
def model():
    return search_file(town())


def about(model, ids, units=Units.KILOMETRES):
    return Description(model, model.crimes_of(ids), units=units)


def explain(*subject):
    return questions.explain(about(*subject))


def similar(model, ids, **options):
    return questions.similar(about(model, ids), **options)


def by_feature(reasons):
    return {reason.feature: reason for reason in reasons}


def test_shared_reasons_count_the_members_and_give_base_rates(model):
    explanation = explain(model, SKYLIGHT)
    shared = by_feature(explanation.shared)
    assert shared["mo:entry"].words == "Skylight in 8 of 8; <1% of other burglaries nearby"
    assert shared["days"].words.startswith("8 in 23 days;")
    assert shared["hours"].words.startswith("8 of 8 at 0")
    assert min(reason.weight for reason in explanation.shared) > 0
    assert explanation.sentence.startswith("8 crimes in 23 days, within ")
    assert "skylight" in explanation.sentence
    assert " ft of " in by_feature(explain(model, SKYLIGHT, Units.MILES).shared)["place"].words


def test_a_base_rate_is_the_share_among_the_nearest_others(model):
    table = model.incidents.table
    own, others = table[table["incident_id"].isin(SKYLIGHT)], table[~table["incident_id"].isin(SKYLIGHT)]
    metres = np.hypot(others["x_m"] - own["x_m"].mean(), others["y_m"] - own["y_m"].mean())
    share = (others.loc[metres.nsmallest(300).index, "mo:premises"] == "House").mean()
    words = by_feature(explain(model, SKYLIGHT).shared)["mo:premises"].words
    assert int(words.split("; ")[1].split("%")[0]) == pytest.approx(100 * share, abs=1)


def test_an_intruder_has_the_evidence_against_it_and_a_missing_member_is_a_near_miss(model):
    explanation = explain(model, [*SKYLIGHT[1:], CELLAR[0]])
    intruder = explanation.members[0]
    entry = by_feature(intruder.reasons)["mo:entry"]
    assert (intruder.incident_id, intruder.probability < 0.01, entry.weight < 0) == (CELLAR[0], True, True)
    assert entry.words == "Cellar, which none of the 7 has. Lacks Skylight, which all 7 have"
    assert explanation.near_misses[0].incident_id == SKYLIGHT[0]


def test_similar_finds_the_rest_from_one_crime_and_batches_agree(model):
    fits = similar(model, SKYLIGHT[3:4], top=7)
    assert {fit.incident_id for fit in fits} == set(SKYLIGHT) - {SKYLIGHT[3]}
    ranked = rank_similar(model, {"b": SKYLIGHT[3:4], "a": CELLAR[1:]}, top=7)
    assert ranked["incident_id"].tolist()[:8] == [*(fit.incident_id for fit in fits), CELLAR[0]]
    assert ranked["rank"].tolist() == [*range(1, 8)] * 2
    assert ranked["query_id"].tolist() == ["b"] * 7 + ["a"] * 7
    assert rank_similar(model, {}).empty


@pytest.mark.parametrize(("ids", "message"), [(["nobody"], "nobody"), ([], "at least one")])
def test_unknown_or_no_ids_are_refused(model, ids, message):
    with pytest.raises(InputError, match=message):
        explain(model, ids)


def test_only_the_new_reports_that_fit_are_offered(model):
    reports, skylights = [SKYLIGHT[-1], SKYLIGHT[0], "B-1", "B-2", "unplaced"], about(model, SKYLIGHT[:-1])
    assert questions.matching_reports(skylights, reports) == SKYLIGHT[-1:]
    assert [fit.probability > 0.9 for fit in questions.fit_reports(skylights, reports)] == [True, False, False]
    assert (questions.matching_reports(skylights, []), questions.fit_reports(skylights, [])) == ([], ())


def test_a_closed_series_is_matched_by_mo_years_later():
    old, other, new = run_of(6, 10), run_of(6, 300, seed=2, entry="Garage", means="Pried"), run_of(5, 3000, seed=3)
    model = search_file(built(together(ordinary(500, days=3100), old, other, new)))
    closed = {"old": [*old["incident_id"], "gone"], "other": list(other["incident_id"]), "lost": ["gone"]}
    matches = match_closed(about(model, new["incident_id"]), closed)
    assert [match.name for match in matches] == ["old"]
    assert matches[0].words.startswith("Alike in entry")


def test_narratives_lift_a_report_and_codes_are_put_into_words():
    rng = np.random.default_rng(0)
    words = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "lmnr"]
    rows = together(ordinary(400), run_of(3, 100, spread_m=900, gap_days=12).drop(columns=["entry", "means"]))
    plain = built(rows)
    rows["narrative"] = [" ".join(rng.choice(words, 8)) for _ in range(400)] + ["Posed as a gas meter reader."] * 3
    rows["codes"] = [*rng.choice(["01", "02", "01 02"], 400), "07", "07", "01"]
    model = search_file(built(rows, MoField("codes", "codes", code_book={"07": "Ruse"})))
    fit = next(fit for fit in similar(model, ["R1-0", "R1-1"]) if fit.incident_id == "R1-2")
    reason = by_feature(fit.reasons)["narrative"]
    assert reason.weight > 1.5
    assert "“meter”" in reason.words
    explanation = explain(model, ["R1-0", "R1-1"])
    assert "In common: ruse" in explanation.sentence
    assert "meter" not in explanation.sentence
    assert "narrative" not in by_feature(explain(search_file(plain), ["R1-0", "R1-1"]).shared)


def test_words_for_protected_traits_are_never_compared():
    narratives = Narratives.build(pd.Series(["A Black male, homeless, with a ladder"] * 2 + [None]))
    assert set(narratives.words) == {"with", "ladder"}

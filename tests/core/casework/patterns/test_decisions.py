"""What confirming and dismissing do to candidates."""

from dataclasses import replace

import pytest

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dismissals import dismiss, restore
from core.casework.patterns.references import additions_to, dismissed_choices, open_candidates, resolve
from core.casework.patterns.registering import registered
from core.errors import InputError
from tests import town
from tests.town import candidate_with

BY = Change("analyst", "A roofer's ladder.")


def dismissed(search, choice):
    dismiss(
        search.workspace, search.version.dataset_id, choice.incident_ids, BY, number=choice.number, title=choice.title
    )
    return resolve(search, choice.reference)


def confirmed(search, choice, **details):
    return curation.confirm(
        search.workspace, search.version.dataset_id, choice.incident_ids, BY, number=choice.number, **details
    )


def open_numbers(search):
    return {choice.number for choice in open_candidates(search)}


def test_dismissals_hold_until_new_reports_join_and_then_give_their_reason(yesterday, imported):
    numbers = {dismissed(yesterday, choice).number for choice in open_candidates(yesterday)}
    search = imported(town.like("B-3", "B-new", 0, latitude=48.05))
    search = registered(replace(search, replacing=search.register.origin))
    assert numbers.isdisjoint(open_numbers(search))
    back = candidate_with(search := imported(town.like("SKY-8", "SKY-8", 0)), "SKY-8")
    assert numbers & open_numbers(search) == {back.number}
    assert (back.standing.reopened, back.standing.dismissal.change.reason) == (True, "A roofer's ladder.")
    assert back.number not in [choice.number for choice in dismissed_choices(search)]
    assert dismissed(search, back).standing.is_dismissed


def test_an_old_crime_that_joins_does_not_reopen_a_dismissal(workspace, yesterday):
    dismiss(workspace, yesterday.version.dataset_id, town.CELLAR[:4], BY)
    cellars = candidate_with(yesterday, "CEL-1")
    assert [choice.reference for choice in dismissed_choices(yesterday)] == [cellars.reference]
    restore(workspace, yesterday.version.dataset_id, cellars.standing.dismissal.key)
    assert cellars.number in open_numbers(yesterday)


def test_a_confirmed_candidate_keeps_its_number_and_address_and_leaves_the_dismissed(workspace, yesterday):
    cellars = dismissed(yesterday, candidate_with(yesterday, "CEL-1"))
    series = confirmed(yesterday, cellars)
    assert (resolve(yesterday, cellars.reference).series, dismissed_choices(yesterday)) == (series, [])
    with pytest.raises(InputError, match="already been confirmed"):
        confirmed(yesterday, cellars)
    curation.undo(workspace, series, "analyst")
    assert resolve(yesterday, cellars.reference) == cellars
    assert confirmed(yesterday, cellars).number == cellars.number


def test_a_candidate_that_holds_a_series_offers_only_its_other_crimes(workspace, yesterday):
    series = curation.confirm(workspace, yesterday.version.dataset_id, town.CELLAR[:3], BY, leave_out=["CEL-3"])
    assert series.number == len(yesterday.register.entries) + 1
    assert candidate_with(yesterday, "CEL-1").standing.holds == series
    assert additions_to(series, open_candidates(yesterday)) == town.CELLAR[3:]
    curation.add(workspace, series, town.CELLAR[3:], BY)
    assert candidate_with(yesterday, "CEL-1").number not in open_numbers(yesterday)


def test_a_candidate_that_only_touches_a_series_names_the_crime_that_is_taken(workspace, yesterday):
    curation.confirm(workspace, yesterday.version.dataset_id, ["CEL-1", "B-1", "B-2"], BY)
    standing = candidate_with(yesterday, "CEL-1").standing
    assert (standing.is_open, standing.holds, standing.taken) == (True, None, ("CEL-1",))


@pytest.mark.parametrize("reference", ["n9999", "n", "n-1", "n" + "9" * 5000, "0123456789ab"])
def test_an_unknown_reference_says_so(yesterday, reference):
    with pytest.raises(InputError, match="not in this dataset"):
        resolve(yesterday, reference)

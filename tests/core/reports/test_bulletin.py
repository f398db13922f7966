from dataclasses import replace

import pytest

from core.casework.sharing.publishing import OnScreen, issue_bulletin, masthead_of, remember_masthead
from core.errors import InputError
from core.reports.bulletin import LIMITS, BulletinText, Masthead, draft
from core.reports.snapshot import Snapshot
from core.series.reasons import Reason
from core.units import Units
from tests.core.reports import samples
from tests.core.reports.samples import AWKWARD, holds, pdf_pages

MASTHEAD = Masthead("Harbour Police", "Analysis unit", "Keep within the agency.")


def pages(workspace, dossier, masthead=MASTHEAD, addresses=True, profiles=(), **edits):
    shown = OnScreen(Snapshot(dossier, profiles), samples.sites_of(dossier))
    text = replace(draft(dossier, shown.with_search_region(workspace)), **edits)
    return pdf_pages(issue_bulletin(workspace, shown, text, masthead, addresses=addresses))


def test_one_page_holds_everything_but_the_narratives(workspace):
    (page,) = pages(workspace, samples.dossier(hours="Peak hours 14:00–17:00."), action="Watch the rooftops.")
    expected = ["Harbour Police", "Series 12", "87% chance", "They came by the roof.", "90% region", "CASE-007"]
    expected += ["107 Juniper Walk", "Peak hours 14:00", "Skylight in 6 of 7", "Watch the rooftops."]
    expected += ["Keep within the agency.", "not probable cause"]
    assert [words for words in expected if not holds(page, words)] == []
    assert "tricycle" not in page


@pytest.mark.parametrize("paper", ["a4", "us-letter"])
def test_sixty_crimes_continue_on_a_second_page_even_with_the_longest_text(workspace, paper):
    longest = {name: ("some words " * 100)[: LIMITS[name]] for name in ("summary", "shared", "timing", "action")}
    first, second = pages(
        workspace, samples.dossier(60, week=((1.0,) * 24,) * 7), replace(MASTHEAD, paper=paper), **longest
    )
    assert all(f"CASE-{number:03}" in first + second for number in range(1, 61))
    assert holds(second, "not probable cause")
    assert holds(second, "No. Incident")


def test_awkward_text_is_printed_as_it_stands(workspace):
    dossier = samples.dossier(4)
    members = tuple(replace(crime, address=text) for crime, text in zip(dossier.members, AWKWARD, strict=True))
    every = " ".join(AWKWARD)
    wording = vars(BulletinText(*[every] * 5))
    (page,) = pages(workspace, replace(dossier, members=members), Masthead(every, every, every), **wording)
    assert ["".join(page.split()).count("".join(text.split())) for text in AWKWARD] == [9] * 4


def test_addresses_can_be_left_out(workspace):
    assert "Juniper" not in pages(workspace, samples.dossier(), addresses=False)[0]


def test_one_building_with_no_hours_still_gets_a_bulletin(workspace):
    dossier = samples.dossier()
    members = tuple(replace(crime, latitude=48, longitude=2, hour_known=False) for crime in dossier.members)
    (page,) = pages(workspace, replace(dossier, members=members))
    assert holds(page, "too few distinct places")
    assert not holds(page, "peak hours")


def test_a_forecast_is_never_printed_as_the_search_region(workspace):
    snapshot = samples.snapshot()
    forecast = replace(snapshot.profiles[0], heat=replace(snapshot.profiles[0].heat, is_forecast=True))
    (page,) = pages(workspace, snapshot.dossier, profiles=(forecast,))
    assert holds(page, "Where the offender may be based")


def test_too_much_text_is_refused_rather_than_cut(workspace):
    with pytest.raises(InputError, match="summary text has 701 characters"):
        pages(workspace, samples.dossier(), summary="x" * 701)


def test_the_draft_keeps_within_the_limits_however_wordy_the_codes(workspace):
    wordy = tuple(Reason(f"mo:{number}", "Codes", "a long code " * 30, 2.0) for number in range(5))
    (page,) = pages(workspace, replace(samples.dossier(), shared=wordy))
    assert page.count("Codes:") == 2


def test_miles_start_on_letter_paper_and_the_masthead_is_remembered(workspace):
    workspace.set_setting("units", Units.MILES.value)
    assert masthead_of(workspace).paper == "us-letter"
    assert holds(pages(workspace, samples.dossier())[0], "sq mi")
    remember_masthead(workspace, MASTHEAD)
    assert masthead_of(workspace) == MASTHEAD

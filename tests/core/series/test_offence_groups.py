import pytest

from core.errors import InputError
from core.incidents.table import MoField
from core.series.offence_groups import OTHER, PROTECTED, Grouping, usual_group
from tests.core.series.evidence.scenes import built, ordinary

USUAL = {
    "Burglary": [
        "Burglary, attempted",
        "Break and enter",
        "Burglary - single family home",
        "Burglary - domestic",
        "Burglary - hotel/lodging",
        "Burglary of abandoned building",
    ],
    "Theft from vehicles": ["Burglary from vehicle", "Larceny - from auto", "BMV", "Burglary of motor vehicle"],
    "Vehicle theft": ["Vehicle - stolen", "Grand larceny of motor vehicle", "Hurto de moto"],
    "Theft": [
        "Theft - other than shoplifting",
        "Pickpocket",
        "Theft from a drug store",
        "Theft of camping gear",
        "Theft - alcohol",
    ],
    "Robbery": ["Robbery of drugs", "Carjacking"],
    "Fraud": ["Theft of identity"],
    "Sex offences": ["Battery with sexual contact", "Indecent exposure", "Human trafficking - commercial sex acts"],
    "Assault": ["Assault - non family violence", "Assault - victim injured"],
    "Domestic and family": ["Intimate partner - simple assault", "Violation of restraining order"],
    "Police activity": [
        "Traffic stop",
        "Towed vehicle",
        "Warrant arrest - robbery",
        "Citation",
        "Possession of cannabis",
    ],
    "Not a crime": ["Found property handed in", "Recovered stolen vehicle", "Missing person", "Non-criminal"],
    PROTECTED: ["Illegal lodging", "Camping in a park"],
    OTHER: ["", "310", "侵入窃盗"],
}


def of_offences(*offences, **columns):
    rows = ordinary(len(offences)).sort_values("occurred_from").assign(offence=offences, **columns)
    return built(rows, *map(MoField, columns))


@pytest.mark.parametrize("group", USUAL)
def test_offences_as_agencies_write_them(group):
    assert {offence: usual_group(offence) for offence in USUAL[group]} == dict.fromkeys(USUAL[group], group)


def test_an_incident_goes_with_its_most_serious_crime():
    assert Grouping().group_of("Drug possession | Theft | Burglary") == "Burglary"


def test_a_protected_offence_beside_another_is_neither_scored_nor_named():
    (members,) = Grouping().searched(of_offences("Illegal camping | Trespass")).values()
    assert members.table["offence"].tolist() == ["Trespass"]


def test_a_vague_offence_is_settled_by_its_description_and_never_by_its_premises():
    details = {"incident_description": ["Illegal lodging", "Towed", "Odd"], "premises_description": "Parking, towed"}
    incidents = of_offences("Other", "Robbery", "Other", **details)
    assert Grouping().groups_of(incidents).tolist() == [PROTECTED, "Robbery", OTHER]
    assert Grouping().left_out_words(incidents) == f"Not searched: {PROTECTED} (1 report)."


def test_edits_are_taken_as_typed():
    incidents = of_offences("Trespass", "Burglary", "Tow")
    grouping = Grouping().edited(incidents, {"TRESPASS": "burglary"}, ["police  ACTIVITY"])
    assert {name: len(each) for name, each in grouping.searched(incidents).items()} == {
        "Burglary": 2,
        "Police activity": 1,
    }
    with pytest.raises(InputError, match='No group of offences is called "Tows"'):
        Grouping().edited(incidents, {}, ["Tows"])
    with pytest.raises(InputError, match="None of the offences"):
        Grouping().edited(incidents, {"Arson": "Fires"})


@pytest.mark.parametrize("edit", [({"Illegal lodging": "Theft"}, []), ({}, [PROTECTED])])
def test_what_stands_for_a_protected_trait_cannot_be_searched(edit):
    with pytest.raises(InputError, match="never searched"):
        Grouping().edited(of_offences("Illegal lodging"), *edit)

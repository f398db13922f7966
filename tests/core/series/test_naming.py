import numpy as np
import pytest

from core.incidents.table import MoField
from core.series.marks import Mark
from core.series.naming import Namer, plain_name, street_of
from core.series.offence_groups import Grouping, group_named
from tests.core.series.evidence.scenes import built, run_of

BURGLARY, CODES = group_named("Burglary"), MoField("Mocodes", "codes", code_book={"0389": "Knock-knock"})


def name(marks=(), spread_m=150, **columns):
    return Namer(built(run_of(4, 0, spread_m=spread_m).assign(**columns))).name(np.arange(4), BURGLARY, marks)


def test_a_name_says_when_what_how_and_where():
    window = Mark(MoField("Point of entry"), "Rear window")
    assert name([window], district="Sawtelle") == "Evening burglaries by rear window, Sawtelle"
    marks = [Mark(CODES, "0344"), Mark(MoField("Weapon"), "None"), Mark(CODES, "0389")]
    assert name(marks, address="500 MILL LN", hour_known=False) == "Burglaries (knock-knock), Mill Ln"
    assert name([Mark(MoField("Ransacked"), "yes")]) == "Evening burglaries (ransacked)"
    assert name(spread_m=9000, address=["1 A St", "1 B St", "1 C St", "1 D St"]).startswith(
        "Evening burglaries, wide area around "
    )


def test_picked_crimes_have_a_name_too():
    picked = built(run_of(4, 0).assign(offence="Burglary", district="Sawtelle"))
    assert plain_name(picked, Grouping()) == "Evening burglaries, Sawtelle"


@pytest.mark.parametrize(
    ("address", "street"),
    [
        ("11XX BURNABY ST", "Burnaby St"),
        ("100 BLOCK OF W 24TH ST", "W 24th St"),
        ("24TH ST & MAIN", "24th St"),
        ("Hauptstrasse 12a, Berlin", "Hauptstrasse"),
        ("On or near Old Square", "Old Square"),
        ("507 507", ""),
        ("5 AV", ""),
        ("Calle 45 #12-34", ""),
        ("Hauptstraße 12-14", "Hauptstraße"),
        ("Kerkstraat 12 A", "Kerkstraat"),
        ("12/3 King St", "King St"),
        ("Apt 4 123 N Main St", "N Main St"),
        ("Flat 3, 12 High Street, Leeds", "High Street"),
        ("Rose Cottage 14 Mill Lane", "Mill Lane"),
    ],
)
def test_a_name_has_no_house_number(address, street):
    assert street_of(address) == street


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        (MoField("residents_in"), "Yes", "residents in"),
        (MoField("ransacked"), "No", "not ransacked"),
        (MoField("Premis Desc"), "Multi-unit dwelling (apartment, duplex, etc)", "multi-unit dwelling"),
        (MoField("Premis Cd"), "502", "premises code 502"),
        (CODES, "0344", "M.O. code 0344"),
    ],
)
def test_a_value_in_an_officers_words(field, value, words):
    assert Mark(field, value).words == words


def test_a_label_spells_out_short_forms():
    assert [MoField(each).label for each in ("Premis Desc", "PREM_TYP_DESC", "Mocodes")] == [
        "Premises",
        "Premises type",
        "M.O. codes",
    ]

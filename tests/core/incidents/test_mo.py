import pytest

from core.errors import InputError
from core.incidents.lookups import read_code_book, read_groups
from tests.core.incidents.files import column, write_rows


def scored(reading):
    return [field.name for field in reading.incidents.fields]


def test_case_and_spacing_fold_and_unknowns_never_match(read):
    values = ["Rear  Door", " REAR DOOR.", "unknown", "N/A", "", "(null)", "Other/Unknown", "None"]
    assert column(read({"entry": values}), "mo:entry") == ["Rear door"] * 2 + [None] * 5 + ["None"]


def test_doors_and_windows_are_grouped_unless_groups_are_given(read, tmp_path):
    values = {"entry": ["Front door", "Rear door", "Roof", "Window"]}
    assert read(values).incidents.fields[0].groups == {"Front door": "Door", "Rear door": "Door"}
    groups = read_groups(write_rows(tmp_path / "g.csv", [["Field", "Value", "Group"], ["Entry", "ROOF", "High"]]))
    assert read(values, groups=groups).incidents.fields[0].groups == {"Roof": "High"}


def test_lists_of_words_are_split_and_names_with_commas_are_not(read):
    reading = read(
        {
            "stolen": ["Cash, Gold chain", "gold chain", "Laptop,cash", "Laptop, Gold chain"],
            "premises": ["Residence, home", "Garage, private", "Shop", "Shop"],
        }
    )
    stolen, premises = reading.incidents.fields
    assert [stolen.words(value) for value in column(reading, "mo:stolen")[:3]] == [
        "Cash; Gold chain",
        "Gold chain",
        "Cash; Laptop",
    ]
    assert premises.kind == "category"


def test_a_code_book_gives_words_restores_zeros_and_exposes_protected_codes(read, tmp_path):
    rows = [
        ["code", "meaning"],
        ["071", "Pried"],
        ["072", "Suspect is homeless"],
        ["073", "Fingerprints"],
        ["180", "Dog"],
    ]
    book = read_code_book(write_rows(tmp_path / "book.csv", rows, delimiter=";"))
    reading = read({"mo": ["71", "180 071 072", "073 072"]}, code_book=book)
    assert column(reading, "mo:mo") == ["071", "071 180", None]
    assert reading.incidents.fields[0].code_book == {"071": "Pried", "180": "Dog"}


def test_lapd_codes_are_screened_without_their_book(read):
    assert column(read({"tags": ["344", "0344 2004 1402", "1208 1607"]}), "mo:tags") == ["0344", "0344", "1607"]


def test_protected_words_leave_lists_and_categories(read):
    reading = read({"method": ["Pried; Hispanic male", "Pried"], "premises": ["Homeless shelter", "Shop"]})
    assert column(reading, "mo:method") == ["Pried", "Pried"]
    assert column(reading, "mo:premises") == [None, "Shop"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("SUSP_RACE", ["1", "2", "3"]),
        ("Vict Descent", ["W", "O", "X"]),
        ("religion", ["a", "b", "c"]),
        ("ImmigrationStatus", ["a", "b", "c"]),
        ("housing status", ["a", "b", "c"]),
        ("victim gender identity", ["a", "b", "c"]),
        ("group", ["White", "Hispanic", "Asian"]),
        ("demo", ["W", "B", "H"]),
        ("victim_name", ["a", "b", "c"]),
        ("Surname", ["a", "b", "c"]),
        ("extra", ["a@example.org", "b@example.org", "c@example.org"]),
    ],
)
def test_protected_and_personal_columns_are_not_imported_even_with_people_on(read, name, values):
    reading = read({name: values, "latitude": [42.3, 42.4, ""]}, people=True)
    assert scored(reading) == []
    assert name not in reading.rejected_rows


def test_vehicle_colours_are_not_races(read):
    assert scored(read({"vehicle_colour": ["White", "Black", "Red"]})) == ["vehicle_colour"]


def test_people_are_scored_only_when_switched_on(read):
    people = {"suspect_sex": ["M", "female", "X"], "victim_age": [0, 17, 70]}
    assert scored(read(people)) == []
    reading = read(people, people=True)
    assert column(reading, "mo:suspect_sex") == ["Male", "Female", None]
    assert column(reading, "mo:victim_age") == [None, "Under 18", "65 or over"]
    assert [field.topic for field in reading.incidents.fields] == ["suspect", "victim"]


def test_contact_details_leave_narratives(read):
    reading = read({"narrative": ["Door forced at 0930. Call (555) 010-1234 or write to a.b@example.org."]})
    assert column(reading, "narrative") == ["Door forced at 0930. Call [removed] or write to [removed]."]


def test_a_makers_name_is_no_protected_trait(read):
    assert column(read({"bike_make": ["TRAVELLER", "ALIEN", "SWIFT"]}), "mo:bike_make") == [
        "Traveller",
        "Alien",
        "Swift",
    ]


def test_a_code_book_that_matches_no_code_is_refused(read):
    with pytest.raises(InputError, match=r"matches none .* like 71, 72"):
        read({"mo_codes": ["71 72"]}, code_book={"A1": "Pried"})


def test_bare_codes_are_named_until_they_have_a_book_or_are_vouched_for(read):
    codes = {"mo_codes": ["A71 A72", "A72"]}
    assert read(codes).report.bare_codes == ["mo_codes"]
    assert read(codes, code_book={"A71": "Pried", "A72": "Kicked"}).report.bare_codes == []
    assert read(codes, vouched_for=("mo_codes",)).report.bare_codes == []


def test_a_column_of_makes_is_still_screened_for_plain_traits_and_contacts(read):
    values = ["Muslim", "Swift", "a@example.org", *"ABCDEF"]
    assert column(read({"target_make": values}), "mo:target_make")[:3] == [None, "Swift", None]


def test_kinds_of_premises_are_not_a_geocoders_levels(read):
    assert scored(read({"location_type": ["Street", "Building", "Intersection"]})) == ["location_type"]


def test_a_book_of_other_codes_is_refused_though_a_few_match(read):
    codes = {"mo_codes": [f"{code} 5" for code in range(10, 50)]}
    with pytest.raises(InputError, match="only 2 of the incidents' 41 codes"):
        read(codes, code_book={str(code): "Arson" for code in range(48, 60)})
    assert "explains 1 of" in read(codes, code_book={"5": "Pried"}).report.notes[0]


def test_an_ignored_column_does_not_come_back_as_its_code(read):
    weapons = {"weapon_desc": ["Knife", "Pistol"] * 5, "weapon_cd": [200, 102] * 5}
    assert scored(read(weapons, columns=(("ignored", "weapon_desc"),))) == []

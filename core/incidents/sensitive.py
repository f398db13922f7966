"""What must not be scored or kept: protected traits, names and contact details, and codes for police process."""

import re
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from core.incidents.columns import vocabulary
from core.incidents.columns.vocabulary import any_word
from core.incidents.values import rewrite, words_of

_TRAIT_NAME = any_word(
    "race races racial (?:vic|vict|victim|susp|suspect|comp|offender)race *ethnic* eth descent ancestry "
    "hispanic latin[oax] complexion skin colou?r_of_skin relig* faith caste tribe indigenous aboriginal nationality "
    "national_origin citizen* *migra* birth_place (?:country|place)_of_(?:birth|origin) language accent homeless* "
    "unhoused transient housing_stat* housed gender_id* transgender lgbt* sexuality sexual_orient* disab* mental* "
    "pregnan* bias hate* appearance ic_code raza etni* raca cor cutis nacionalidad* discapacidad* "
    "orientac* identidad* nationalit* origine? herkunft staatsang* afkomst"
)
PROTECTED_WORDS = any_word(
    "races? racial* racis* ethnic* ancestry national_origin hispanic latin[oax]s? caucasian asian african arab "
    "aboriginal indigenous native_american middle_eastern gypsy roma traveller "
    "(?:black|white|brown)_(?:males?|females?|m[ae]n|wom[ae]n|suspects?|victims?|youths?|person) "
    "(?:is|was|suspect|susp|victim|vict|male|female)_(?:black|white) religio* jew jews jewish muslims? islamic "
    "christians? catholics? hindus? sikhs? buddhists? hijab undocumented alien *migrant* immigration citizenship "
    "refugee* asylum foreign* speaks? accent homeless* transients? unhoused vagrant no_fixed_abode rough_sleep* "
    "transgender* transsexual trans_(?:man|woman) non_binary gender_(?:non*|identity) gay lesbian bisexual* "
    "homosexual* lgbt* sexual_orientation disability (?:physicall?y?|mentally)_(?:disabled|challenged|ill) "
    "mental_(?:illness|health) wheelchair deaf pregnant bias hate hatred prejudice anti(?!_theft|_climb) "
    "indigente* habitante_de_calle situacion_de_calle morador_de_rua sans_abri obdachlos* extranjer* indigena"
)
"""Words that state a protected trait, in lower-case text without accents."""

_PROCESS_WORDS = any_word(
    "booked fingerprints? prints_(?:taken|lifted) dna forensic* evidence photographs photos_taken rape_kit arrest* "
    "cleared unfounded canvass* see_(?:rpt|report|narrative) indistinctive report_(?:taken|filed) detectives? csi "
    "investigat* case_(?:closed|open) (?:police|officers?)_(?:attended|responded|notified) body_(?:cam*|worn)"
)
_TRADE_NAME = any_word("make makes model brand manufacturer marca modelo marque hersteller merk")
_ALSO_BRANDS = any_word("traveller alien accent roma gypsy transient anti bias")
"""Innocent in a column of makes or models."""
_RACES = any_word("hispanic latin[oax] caucasian asian african indigenous aboriginal pard[oa] mestiz[oa] pacific_isl*")
_CONTACT_NAME = any_word(
    "(?:first|last|given|family|middle|full|maiden|nick|sur|fore|user)_names? alias* *phone* tel telefon* mobile "
    "cell e_mail correo contact dob birth* nacimiento nascimento naissance geburt* ssn social_security passport dni "
    "cedula cpf curp licen[cs]e plate vin placa apellidos? prenom vorname nachname officer* ofc badge witness* "
    "reporting_(?:party|person) caller informant employee"
)
_NAME = any_word("(?:vic|victim|suspect|offender|owner|complainant)?name names nombres? nome nom naam")
_PERSON = any_word("owner person* resident reporter party subject driver tenant occupant customer detective")
_PHONE = (
    r"(?:\+\d[\d ().-]{7,16}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|"
    r"\b0(?:7\d{9}|\d{4} \d{6}|\d\d \d{4} \d{4}|\d{3} \d{3} \d{4})\b)"
)
_CONTACT = rf"[\w.+-]+@[\w-]+\.[\w.-]*\w|{_PHONE}|\b\d{{3}}-\d\d-\d{{4}}\b"


def _codes(spans: str) -> frozenset[str]:
    ends = [span.split("-") for span in spans.split()]
    return frozenset(f"{code:04}" for span in ends for code in range(int(span[0]), int(span[-1]) + 1))


# The Los Angeles Police Department's published M.O. codes, which its exports carry without their book.
_LAPD_CODES = _codes(
    "100-123 200-220 301-451 500-563 601-605 701 800 901-947 1000-1028 1100-1101 1201-1281 1300-1318 1401-1420 "
    "1501-1539 1601-1612 1701-1702 1801-1824 1900-1916 2000-2060 2100-2234 2301-2315 3001-3104 4001-4027 9999"
)
_LAPD_PROTECTED = _codes(
    "204 368-369 373 903 921 1202 1208 1218 1222 1235 1238-1239 1260-1261 1268 1276 1505-1539 1807-1808 1907 "
    "2003-2007 2025-2027 2030-2031 2035-2036 2053-2058 2191-2192"
)
_LAPD_PROCESS = _codes("1402-1403 1414-1415 1419-1420 1501 2033 2059 9999")
_LAPD_RELATIONSHIPS = _codes("360-361 364 602-603 913 1241-1243 1801-1806 1810-1814 1817-1821 1823-1824 2000")
_RELATIONSHIP = any_word(
    "knew known_to acquaint* domestic_(?:violence|related|dispute|abuse) relationship roommate landlord "
    "(?:boy|girl)?friend spouse co_habitant* co_worker family_member"
)


def relationships(name: str, words_by_value: Mapping[str, str]) -> set[str]:
    """A column's values that say how the victim knew the suspect. Two victims' neighbours are not one offender."""
    lapd = are_lapd_codes(words_by_value)
    return {
        value
        for value, words in words_by_value.items()
        if _RELATIONSHIP.search(words_of(f"{name} {words}")) or (lapd and value in _LAPD_RELATIONSHIPS)
    }


def _spoken(name: str, value: str) -> str:
    return _ALSO_BRANDS.sub("", words_of(value)) if _TRADE_NAME.search(words_of(name)) else words_of(value)


def is_protected(name: str, values: Collection[str]) -> bool:
    """Whether a column holds a protected trait, by its name or, whatever it is called, by its commonest values."""
    words = words_of(name)
    if _TRAIT_NAME.search(words):
        return True
    spoken = {_spoken(name, value) for value in values if len(value) < 60}
    if len(spoken) > 40 or not spoken:
        return False
    traits = sum(bool(_RACES.search(value) or PROTECTED_WORDS.search(value)) for value in spoken)
    colours = {"white", "black"} <= spoken and len(spoken) <= 4 and not re.search(r"colou?r|veh|car", words)
    initials = {"w", "b", "h"} <= spoken and not vocabulary.MO.search(words) and not {"d", "e"} <= spoken
    return traits >= max(2, len(spoken) / 3) or colours or initials


def is_personal(name: str, values: Collection[str]) -> bool:
    """Whether a column names or locates a person."""
    words = words_of(name)
    about_someone = any(who.search(words) for who in (vocabulary.SUSPECT, vocabulary.VICTIM, _PERSON))
    if (
        _NAME.fullmatch(words)
        or _PERSON.fullmatch(words)
        or (about_someone and (_NAME.search(words) or re.search(r"addr|home (?!at)", words)))
    ):
        return True
    if _CONTACT_NAME.search(words) and not re.search(r"stolen|taken|present|cut|disabled", words):
        return True
    if vocabulary.CASE.search(words) or vocabulary.MO.search(words):
        return False
    return sum(bool(re.fullmatch(_CONTACT, value)) for value in values if len(value) < 100) > len(values) / 2


def without_contacts(text: pd.Series) -> pd.Series:
    """Free text with e-mail addresses, telephone numbers and social security numbers taken out."""
    return rewrite(text, _CONTACT, "[removed]")


def are_lapd_codes(codes: Collection[str]) -> bool:
    """Whether these distinct codes are, all but a few, from LAPD's list."""
    listed = sum(code.zfill(4) in _LAPD_CODES for code in codes)
    return listed >= 0.9 * len(codes) and any(len(code) == 4 for code in codes)


def withheld(name: str, codes: Iterable[str], code_book: Mapping[str, str], lapd: bool = False) -> dict[str, str]:
    """A column's codes or values that are not to be scored, each with the reason. A code is judged by its words."""
    reasons: dict[str, str] = {}
    for code in codes:
        words = _spoken(name, text := code_book.get(code, code))
        if re.search(_CONTACT, text[:200]):
            reasons[code] = "contact details"
        elif PROTECTED_WORDS.search(words) or (lapd and code in _LAPD_PROTECTED):
            reasons[code] = "protected traits"
        elif _PROCESS_WORDS.search(words) or (lapd and code in _LAPD_PROCESS):
            reasons[code] = "police process"
    return reasons


def scorable_words(narratives: pd.Series) -> pd.Series:
    """Each narrative's words in lower case, parted by spaces, less those for protected traits."""
    words = narratives.astype("str").str.lower().str.replace(r"[^\pL\pM]+", " ", regex=True)
    return words.str.replace(PROTECTED_WORDS.pattern, "", regex=True)

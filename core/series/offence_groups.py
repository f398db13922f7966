"""Groups of related offences. Each is searched alone, so that no candidate depends on crimes of another kind."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.columns.vocabulary import any_word
from core.incidents.table import OFFENCE_SEPARATOR, Incidents
from core.incidents.values import by_value, fold, words_of
from core.words import counted, listed


@dataclass(frozen=True)
class OffenceGroup:
    """`crimes` is what an officer calls them; without it, the offence's own name is used.

    `harm` weighs its patterns in the list, and `spree_crimes` is the mean that one offender gets through in a spree.
    """

    name: str
    crimes: str = ""
    harm: float = 1.0
    spree_crimes: float = 4.0
    searched: bool = True


OTHER, PROTECTED = "Other offences", "Housing or immigration status"
"""The second stands for a protected trait, so it is never searched."""
_CAR = "(?:m_v|mv|veh|vehicles?|autos?|automobile|cars?|motor|vehiculos?|veiculos?|vehicule|kfz|motos?|motorcycles?)"
_TAKING = "(?:thefts?|larceny|stolen|steal*|robo|hurto|furto|roubo|vol|diebstahl)"
_THEN = r"\b.{1,60}\b"

# In order of seriousness: an incident with several offences goes with the first of these that it has.
_GROUPS = (
    OffenceGroup("Homicide and shootings", "", 3, 3),
    OffenceGroup("Sex offences", "sex offences", 3, 3),
    OffenceGroup("Robbery", "robberies", 2.5),
    OffenceGroup("Arson", "arsons", 2.5, 5),
    OffenceGroup("Burglary", "burglaries", 2),
    OffenceGroup("Assault", "assaults", 1.2, 3),
    OffenceGroup("Vehicle theft", "vehicle thefts", 1.5),
    OffenceGroup("Theft from vehicles", "car break-ins", 1.5, 10),
    OffenceGroup("Bicycle theft", "bicycle thefts"),
    OffenceGroup("Theft", "thefts", 1, 5),
    OffenceGroup("Shoplifting", "shop thefts", 0.7),
    OffenceGroup("Criminal damage", "vandalism", 0.8, 10),
    OffenceGroup("Threats and harassment", "threats", 0.7, 3),
    OffenceGroup("Fraud", "frauds", 0.4),
    OffenceGroup("Trespass and disorder", "", 0.4, 3),
    OffenceGroup(OTHER, "", 0.7, 6),
    OffenceGroup("Domestic and family", "", 1, 3, searched=False),
    OffenceGroup("Police activity", searched=False),
    OffenceGroup("Not a crime", searched=False),
    OffenceGroup(PROTECTED, searched=False),
)
BUILT_IN = {group.name: group for group in _GROUPS}

# The first that matches decides. So a narrow meaning comes before a wide one, and a word that may be only a detail of a
# crime ("Theft of camping gear") comes after the crimes.
_RULES = [
    (name, any_word(words))
    for name, words in (
        ("Sex offences", "trafficking_commercial_sex* sex_trafficking child_annoying"),
        ("Police activity", "warrants? registration prostitut* commercial_sex*"),
        ("Threats and harassment", "letters (?:phone|telephone)_calls?"),
        ("Assault", "violence_and_sexual"),
        ("Sex offences", "rape sex* sodomy copulation indecent lewd peep* voyeur* grop* molest* fondling violacion"),
        ("Homicide and shootings", "homicid* murder manslaughter shootings? shots? discharg* disch"),
        ("Robbery", "robber* carjack* hijack* mugging snatch* raub* con_violencia"),
        ("Arson", r"(?<!and\s)arson incendi* brandstiftung"),
        (
            "Not a crime",
            "no_offen[cs]e non_(?:crim*|offen*) found lost(?!_or_stolen|_stolen) recover* alarms?(?!_system) unfounded",
        ),
        ("Police activity", "poss possess* burglar_s_tools burglary_tools"),
        (
            "Theft from vehicles",
            f"bmv tfmv car_prowl vehicle_crime catalytic auto_(?:acc*|parts) "
            f"(?:burglary|{_TAKING}){_THEN}from{_THEN}{_CAR} burglary{_THEN}{_CAR} "
            f"{_CAR}_(?:burglary|break*|prowl*|tamper*|parts)",
        ),
        ("Burglary", "burg burglar* break* home_invasion housebreak* b_e cambriolage *einbruch* *inbraak casa"),
        ("Bicycle theft", "bikes?(?!_etc) bicycles? pedal bicicleta* fahrrad*"),
        (
            "Fraud",
            "fraud* defraud* credit_card identity forg* bunco embezzl* counterfeit* decepti* scam* swindl* "
            "computer estafa",
        ),
        ("Shoplifting", r"(?<!not\s)(?<!than\s)shoplift* retail_theft"),
        ("Vehicle theft", f"{_TAKING}{_THEN}{_CAR} {_CAR}{_THEN}{_TAKING} use_of{_THEN}{_CAR} owner_consent uumv mvt"),
        ("Theft", f"{_TAKING} *diebstahl pickpocket* pocket_picking"),
        (
            "Domestic and family",
            r"(?<!non\s)(?:domestic|family_(?:violence|offen*|member|dispute)) intimate_partner spous* dv contempt "
            "(?:restraining|protecti*|court|stay_away)_orders? order_of_protection child_(?:abuse|neglect|custody) "
            "involving_children intrafamiliar familiar",
        ),
        ("Assault", "assault* battery brandish* stabbing wounding kidnap* lesiones"),
        (PROTECTED, "lodging camping encampment* homeless* vagran* panhandl* begging transient* sit_lie immigration"),
        (
            "Not a crime",
            "missing runaway accident* collision* crash* hit_(?:and_)?run death(?!_by|_threat) suicid* overdose mental "
            "injured sick medical welfare suspicious case_closure courtesy_report abandoned civil fire_report",
        ),
        (
            "Police activity",
            "citations? tow tows towed towing impound* (?:traffic|vehicle|pedestrian|subject|terry)_stops? warning "
            "stop_and_(?:search|frisk) field_(?:interview|contact) drugs?(?!_store) narcotic* marijuana cannabis "
            "cocaine heroin controlled_sub* paraphernalia dui dwi owi driving traffic traf intox* drunk* alcohol* "
            "liquor(?!_store) gambling loiter* curfew resist* evading obstruct* parole probation public_admini* "
            "public_officer administrative_code dangerous_weapons weapons?_(?:violation|law|carrying)* fare tax_law "
            "failure_to_(?:yield|appear) parking_violation*",
        ),
        ("Criminal damage", "vandal* damage* mischief graffiti destruction"),
        ("Threats and harassment", "threat* har+as+ment stalk* intimidat* menac* extortion amenaza*"),
        ("Trespass and disorder", "trespass* prowler disorder* disturb* public_order pub_ord anti_social nuisance"),
    )
]
_DETAIL = re.compile(r"(?:(?:incident|offen[cs]e|crime|pd|sub|primary|secondary) ?)*(?:desc\w*|category|type|detail)")


@lru_cache(maxsize=4096)
def usual_group(offence: str) -> str:
    """Where an offence goes unless the analyst has moved it."""
    return next((name for name, words in _RULES if words.search(words_of(offence))), OTHER)


def offences_of(incidents: Incidents) -> pd.Series:
    """Each incident's offence. One that says little, such as "Other", gains the description that another column has."""
    table = incidents.table
    offences = table["offence"].fillna("")
    for detail in (table[each.column] for each in incidents.fields if _DETAIL.fullmatch(words_of(each.name))):
        vague, vague_detail = (by_value(texts, usual_group).fillna(OTHER) == OTHER for texts in (offences, detail))
        offences = offences.mask(vague & ~vague_detail, (offences + ": " + detail).str.removeprefix(": "))
    return offences


def offence_counts(incidents: Incidents) -> dict[str, int]:
    """How many incidents have each offence that can be moved to another group, commonest first."""
    counts = replace(incidents, table=incidents.table.assign(offence=offences_of(incidents))).offence_counts
    return {offence: count for offence, count in counts.items() if offence}


@dataclass(frozen=True)
class Grouping:
    """An analyst's changes to the usual groups: offences `moved` to another, and groups `switched` on or off."""

    moved: Mapping[str, str] = field(default_factory=dict)
    switched: Mapping[str, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.switched.get(PROTECTED) or any(usual_group(offence) == PROTECTED for offence in self.moved):
            raise InputError("Offences that stand for housing or immigration status are never searched; leave them be.")

    def edited(self, incidents: Incidents, moved: Mapping[str, str], included: Iterable[str] = ()) -> "Grouping":
        """With offences moved and groups switched on, each named as someone might type it."""
        offences = {fold(each): each for each in offence_counts(incidents)}
        groups = {fold(name): name for name in (*moved.values(), *self.moved.values(), *BUILT_IN)}
        moves = {offences[fold(each)]: groups[fold(name)] for each, name in moved.items() if fold(each) in offences}
        if moved and not moves:
            raise InputError("None of the offences to regroup is in the data; spell them as the export does.")
        switched = dict(self.switched)
        for name in included:
            if fold(name) not in groups:
                left_out = [f'"{each.name}"' for each in _GROUPS if not each.searched and each.name != PROTECTED]
                raise InputError(f'No group of offences is called "{name}"; those left out are {listed(left_out)}.')
            switched[groups[fold(name)]] = True
        return Grouping({each: to for each, to in {**self.moved, **moves}.items() if to != usual_group(each)}, switched)

    def group_of(self, offences: str) -> str:
        """The group of an offence, or of the most serious among several."""
        names = {self.moved.get(each) or usual_group(each) for each in offences.split(OFFENCE_SEPARATOR)}
        order = {name: place for place, name in enumerate(BUILT_IN)}
        return min(names, key=lambda name: (not self.is_searched(name), order.get(name, -1), name))

    def is_searched(self, name: str) -> bool:
        return self.switched.get(name, group_named(name).searched)

    def groups_of(self, incidents: Incidents) -> pd.Series:
        """The name of each incident's group."""
        return by_value(offences_of(incidents), self.group_of)

    def searched(self, incidents: Incidents) -> dict[str, Incidents]:
        """The located incidents of each group that is searched."""
        incidents = incidents.located()
        codes, names = pd.factorize(self.groups_of(incidents), sort=True)
        incidents = _unprotected(incidents)
        return {name: incidents.take(codes == k) for k, name in enumerate(names) if self.is_searched(name)}

    def without_left_out(self, incidents: Incidents) -> Incidents:
        searched = by_value(self.groups_of(incidents), self.is_searched, "boolean").to_numpy(bool)
        return _unprotected(incidents if np.all(searched) else incidents.take(searched))

    def left_out_words(self, incidents: Incidents) -> str:
        """What is not searched, if anything is not."""
        counts = self.groups_of(incidents).value_counts()
        parts = [f"{name} ({counted(count, 'report')})" for name, count in counts.items() if not self.is_searched(name)]
        return f"Not searched: {listed(parts)}." if parts else ""


def _unprotected(incidents: Incidents) -> Incidents:
    """Without the protected offences of incidents that have others too, so that none is scored or named."""
    if all(usual_group(offence) != PROTECTED for offence in incidents.offence_counts):
        return incidents

    def others(offences: str) -> str | None:
        kept = (each for each in offences.split(OFFENCE_SEPARATOR) if usual_group(each) != PROTECTED)
        return OFFENCE_SEPARATOR.join(kept) or None

    return replace(incidents, table=incidents.table.assign(offence=by_value(incidents.table["offence"], others)))


def group_named(name: str) -> OffenceGroup:
    """A built-in group, or one that an analyst made."""
    return BUILT_IN.get(name) or OffenceGroup(name)

"""How housebreaks are done and reported: the M.O. fields, their base rates, and each offender's habits."""

import numpy as np
import pandas as pd

from core.incidents.table import MoField

BASE_RATES = {
    "entry_point": {
        "front door": 0.29,
        "rear door": 0.19,
        "side door": 0.06,
        "basement door": 0.04,
        "patio door": 0.05,
        "rear window": 0.12,
        "side window": 0.09,
        "front window": 0.05,
        "basement window": 0.05,
        "fire escape window": 0.04,
        "skylight": 0.02,
    },
    "entry_means": {
        "pried": 0.24,
        "unlocked": 0.22,
        "forced": 0.17,
        "broke glass": 0.12,
        "cut screen": 0.08,
        "kicked": 0.07,
        "slipped lock": 0.05,
        "key": 0.03,
        "drilled lock": 0.02,
    },
    "ransacked": {"no": 0.68, "yes": 0.32},
    "residents_in": {"no": 0.86, "yes": 0.14},
    "first_taken": {
        "laptop": 0.27,
        "cash": 0.2,
        "jewellery": 0.17,
        "phone": 0.1,
        "television": 0.06,
        "bicycle": 0.06,
        "camera": 0.04,
        "tools": 0.04,
        "medicines": 0.03,
        "silverware": 0.02,
        "passports": 0.01,
    },
    "suspect_count": {"1": 0.72, "2": 0.22, "3 or more": 0.06},
    "suspect_sex": {"male": 0.9, "female": 0.1},
    "suspect_age": {"under 20": 0.22, "20-29": 0.4, "30-44": 0.28, "45 and over": 0.1},
    "suspect_vehicle": {"on foot": 0.55, "bicycle": 0.13, "dark saloon": 0.14, "white van": 0.1, "scooter": 0.08},
    "victim_sex": {"female": 0.52, "male": 0.48},
    "victim_age": {"20-29": 0.3, "30-44": 0.32, "45-64": 0.24, "65 and over": 0.14},
}
BASE_RATES["also_taken"] = BASE_RATES["first_taken"]
UNRECORDED_SHARE = {"entry_point": 0.07, "entry_means": 0.12, "ransacked": 0.1, "victim_sex": 0.05, "victim_age": 0.1}
WITNESSED_SHARE = 0.13

FIELDS = (
    MoField("entry_point", groups={name: name.split()[-1] for name in BASE_RATES["entry_point"] if " " in name}),
    MoField("entry_means"),
    MoField("premises"),
    MoField("ransacked"),
    MoField("residents_in"),
    MoField("property_taken", kind="codes"),
    *(MoField(name, topic="suspect") for name in BASE_RATES if name.startswith("suspect")),
    *(MoField(name, topic="victim") for name in BASE_RATES if name.startswith("victim")),
)


def _draw(rng: np.random.Generator, name: str, count: int, evenness: float = 0) -> np.ndarray:
    rates = np.array(list(BASE_RATES[name].values())) ** (1 - evenness)
    return rng.choice(len(rates), count, p=rates / rates.sum())


def draw_habits(rng: np.random.Generator, count: int, evenness: float = 0) -> pd.DataFrame:
    """Each offender's favourite value of each field, by its position. `evenness` makes rare habits likelier."""
    hours = np.where(rng.random(count) < 0.62, rng.normal(13, 2.6, count), rng.normal(22, 3.2, count))
    favourites = {
        name: _draw(rng, name, count, evenness if len(rates) > 2 else 0) for name, rates in BASE_RATES.items()
    }
    return pd.DataFrame(favourites).assign(
        hour=hours % 24, consistency=rng.beta(7, 2.5, count), witnessed=WITNESSED_SHARE
    )


def habits_named(**favourites: str) -> dict[str, int]:
    """Habits given in words, as positions."""
    return {name: list(BASE_RATES[name]).index(value) for name, value in favourites.items()}


def words_at(choices: list[str] | dict[str, float], positions: np.ndarray) -> pd.Series:
    """The text at each position."""
    return pd.Series(pd.array(list(choices), dtype="str").take(positions))


def record_mo(rng: np.random.Generator, crimes: pd.DataFrame, flats: np.ndarray) -> pd.DataFrame:
    """What the report says of each crime: the offender's habit, or else chance, and some of it never written down."""
    count = len(crimes)
    values = {}
    for name, rates in BASE_RATES.items():
        # Witnesses are often right about a suspect; offenders hardly choose their victims.
        kept_to = {"suspect": 0.85, "victim": 0.15}.get(name.split("_")[0], crimes["consistency"].to_numpy())
        values[name] = words_at(rates, np.where(rng.random(count) < kept_to, crimes[name], _draw(rng, name, count)))
    seen = rng.random(count) < np.where(values["residents_in"] == "yes", 0.5, crimes["witnessed"])
    for name in values:
        recorded = seen & (rng.random(count) < 0.8) if name.startswith("suspect") else np.ones(count, bool)
        values[name] = values[name].where(recorded & (rng.random(count) >= UNRECORDED_SHARE.get(name, 0)))

    first, also = values.pop("first_taken"), values.pop("also_taken")
    both = (first + " " + also).where(first < also, also + " " + first)
    taken = both.where((first != also) & (rng.random(count) < 0.6), first)
    values["property_taken"] = taken.where(rng.random(count) > 0.1)
    values["premises"] = words_at(
        ["house", "two-family house", "apartment"], np.where(flats, 2, rng.random(count) < 0.3)
    )
    return pd.DataFrame({field.column: values[field.name] for field in FIELDS})


def write_narratives(rng: np.random.Generator, mo: pd.DataFrame) -> pd.Series:
    """A few sentences that retell each report's fields."""

    def any_of(*phrases: str) -> pd.Series:
        return words_at(list(phrases), rng.integers(len(phrases), size=len(mo)))

    away = any_of("Resident came home to a break-in.", "Reported by a neighbour.", "Found on return.", "Nobody was in.")
    present = any_of("Resident heard a noise and called.", "Occupants were in another room.", "Resident was at home.")
    way_in = any_of(" Entry by the ", " Got in through the ", " Point of entry: ") + mo["mo:entry_point"]
    search = any_of(" Drawers emptied.", " Rooms turned over.", " Untidy search of the bedrooms.")
    return (
        present.where(mo["mo:residents_in"] == "yes", away)
        + (way_in + (" (" + mo["mo:entry_means"] + ")").fillna("") + ".").fillna(" Way in not found.")
        + search.where(mo["mo:ransacked"] == "yes", "")
        + (any_of(" Taken: ", " Missing: ") + mo["mo:property_taken"].str.replace(" ", " and ") + ".").fillna("")
        + (" Suspect seen leaving (" + mo["mo:suspect_vehicle"] + ").").fillna("")
    )

"""A small invented export in which two series stand out, for tests that need results they can predict."""

import numpy as np
import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.importing import import_file
from core.casework.patterns.references import resolve

SKYLIGHT = [f"SKY-{number}" for number in range(1, 9)]
CELLAR = [f"CEL-{number}" for number in range(1, 7)]
LAST_DAY = pd.Timestamp("2026-06-30")
_ORIGIN = (48.0, 2.0)


def _rows(ids, days_ago, hours, north_m, east_m, **fields):
    times = LAST_DAY - pd.to_timedelta(days_ago, unit="D") + pd.to_timedelta(hours, unit="h")
    return pd.DataFrame(
        {
            "incident_id": ids,
            "occurred_from": times.round("min"),
            "latitude": np.round(_ORIGIN[0] + north_m / 111_200, 6),
            "longitude": np.round(_ORIGIN[1] + east_m / 74_400, 6),
            "offence": "Burglary",
            **fields,
        }
    )


def town_rows():
    """400 unrelated burglaries; a skylight series that is still going; a cellar series that stopped."""
    rng = np.random.default_rng(7)
    count = 400
    background = _rows(
        [f"B-{number}" for number in range(count)],
        rng.integers(0, 360, count),
        rng.uniform(0.1, 23.9, count),
        *rng.uniform(-3000, 3000, (2, count)),
        entry=rng.choice(["Front door", "Rear door", "Window", "Garage"], count),
        means=rng.choice(["Forced", "Unlocked", "Pried", "Key"], count),
        premises=rng.choice(["House", "Flat", "Shed"], count),
    )
    skylight = _rows(
        SKYLIGHT,
        [22, 19, 16, 14, 11, 8, 5, 0],
        rng.normal(3, 0.4, 8),
        *rng.normal(1200, 110, (2, 8)),
        entry="Skylight",
        means="Drilled",
        premises="House",
    )
    cellar = _rows(
        CELLAR,
        [200, 198, 195, 193, 190, 188],
        rng.normal(14, 0.4, 6),
        *rng.normal(-1500, 110, (2, 6)),
        entry="Cellar",
        means="Cut bolt",
        premises="Flat",
    )
    return pd.concat([background, skylight, cellar]).sort_values("occurred_from", ignore_index=True)


def before_the_last_days(rows):
    """The export as it stood before the last skylight burglary."""
    return rows[rows["occurred_from"] < LAST_DAY - pd.Timedelta(days=2)]


def write(rows, path):
    rows.to_csv(path, index=False)
    return path


def load(workspace, rows, folder, into=None):
    """Import rows as a new dataset, or `into` an existing version's."""
    name = into.name if into else f"Town {len(datasets.list_datasets(workspace)) or ''}"
    return import_file(workspace, write(rows, folder / "town.csv"), name, {})[1]


def like(model, incident_id, days_later, **changes):
    """One more report, like the town's with the id `model`."""
    row = town_rows().query("incident_id == @model")
    later = {"occurred_from": row["occurred_from"] + pd.Timedelta(days=days_later), "latitude": row["latitude"] + 3e-4}
    return row.assign(incident_id=incident_id, **later | changes)


def candidate_with(search, incident_id):
    """The live candidate that holds an incident, as its address gives it."""
    (entry,) = [each for each in search.register.live if incident_id in each.candidate.incident_ids]
    return resolve(search, f"n{entry.number}")

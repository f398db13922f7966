from datetime import date

import numpy as np
import pandas as pd
import pytest

from core.incidents.table import Incidents
from core.timing.as_of import covered, runs_to
from tests.core.timing.test_trends import END, daily, incidents_of


@pytest.mark.parametrize("a_day", [1, 20])
@pytest.mark.parametrize("strays", [[], [-3650], [-40, -365, -365, -3650]])
def test_stray_later_dates_are_ignored(a_day, strays):
    assert runs_to(incidents_of({"North": [*daily(a_day), *strays]})) == END.date()


@pytest.mark.parametrize("strays", [[], [-3650], [3650], [-3650, 900, 3650]])
def test_stray_dates_at_either_end_do_not_lengthen_the_data(strays):
    assert covered(np.append(np.arange(0.1, 200, 0.5), strays)) == (0, 200)


def test_a_rare_offence_runs_to_its_last_incident():
    assert runs_to(incidents_of({"North": range(0, 700, 23)})) == END.date()


def test_dates_known_only_to_the_month_run_to_its_end():
    months = pd.period_range("2024-01", "2024-06", freq="M").repeat(100)
    table = pd.DataFrame({"occurred_from": months.start_time, "occurred_to": months.end_time.floor("s")})
    incidents = Incidents.build(table.assign(incident_id=table.index.astype("str"), latitude=1.0, longitude=1.0))
    assert runs_to(incidents) == date(2024, 6, 30)

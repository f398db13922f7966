import pytest

from core.demo.simulate import simulate, write_export
from core.incidents.reading import read_export


def extent(simulation):
    table = simulation.incidents.table
    days = (table["occurred_from"].max() - table["occurred_from"].min()).days
    return (table["x_m"].max() - table["x_m"].min()) * (table["y_m"].max() - table["y_m"].min()), days


def test_it_grows_by_years_or_by_area():
    (area, days), longer, bigger = (
        extent(simulate(count, years)) for count, years in ((2000, 2), (8000, 8), (8000, 2))
    )
    assert longer == pytest.approx((area, 4 * days), rel=0.1)
    assert bigger == pytest.approx((4 * area, days), rel=0.1)


@pytest.mark.parametrize("labelled", [True, False])
def test_an_export_reads_back_with_no_options(tmp_path, labelled):
    incidents = simulate(500, 1, seed=3).incidents
    write_export(incidents, tmp_path / "export.csv", labelled)
    table = read_export(tmp_path / "export.csv").incidents.table
    for column in ("incident_id", "occurred_from", "occurred_to", "latitude", "longitude"):
        assert table[column].tolist() == incidents.table[column].tolist()
    assert table["series"].nunique() == (5 if labelled else 0)

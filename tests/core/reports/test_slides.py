from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from core.casework.patterns.confirmed import Series
from core.reports.slides import Cell, Slide, casework_slide, slides_pdf, trend_slides
from core.timing.trends import Comparison, DistrictTrend, Period, Trends
from tests.core.reports.samples import AWKWARD, holds, pdf_pages

NOW = datetime(2026, 6, 30, tzinfo=UTC)
JUNE = Period(date(2026, 6, 3), date(2026, 6, 30), covered=True)


def trends(flagged, quiet):
    districts = [DistrictTrend(f"Up {n}", 90, Comparison(30, "up"), None) for n in range(flagged)]
    districts += [DistrictTrend(f"Quiet {n}", 9, Comparison(12, None), None) for n in range(quiet)]
    return Trends(JUNE, JUNE, JUNE, DistrictTrend("All districts", 1200, Comparison(900, "up"), None), tuple(districts))


def test_a_change_is_marked_by_more_than_colour_and_missing_data_is_not_zero():
    (slide,) = trend_slides(trends(1, 1))
    assert slide.headline == "1,200 incidents, up on the 28 days before. 1 district changed beyond noise."
    assert slide.rows[1][2:] == (Cell("▲ up from 30", "up"), Cell("no data"))
    assert slide.rows[2][2] == Cell("12")


def test_no_flagged_district_is_left_off():
    slides = trend_slides(trends(35, 40))
    assert [row[0].words for slide in slides for row in slide.rows[1:]] == [f"Up {n}" for n in range(35)]
    assert "40 quieter districts not shown" in slides[0].footnote


def test_series_are_new_active_or_closed():
    recently, long_ago = NOW - timedelta(days=3), NOW - timedelta(days=60)
    old = Series("id", "dataset", 0, created_at=long_ago)
    series = [
        replace(old, number=1, created_at=recently),
        replace(old, number=2),
        replace(old, number=3, status="closed", created_at=recently, closed_at=recently),
        replace(old, number=4, status="closed", closed_at=long_ago),
        replace(old, number=5, status="dormant"),
    ]
    slide = casework_slide(series, NOW)
    assert [[name for name, _ in group.entries] for group in slide.groups] == [["Series 1"], ["Series 2"], ["Series 3"]]
    assert slide.footnote == "1 dormant series not listed."


def test_a_slide_is_one_page_however_long_its_words_and_they_stay_literal():
    every = " ".join(AWKWARD)
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>'
    wordy = Slide("series", every, every, points=(every * 12,) * 4, map=picture)
    pages = pdf_pages(slides_pdf([*trend_slides(trends(2, 8)), wordy], "Footer"))
    assert len(pages) == 2
    assert holds(pages[0], "Quiet 7")
    assert holds(pages[1], every)

from datetime import date

from core.reports.slides import Cell, Slide, slides_pdf, trend_slides
from core.timing.trends import Comparison, DistrictTrend, Period, Trends
from tests.core.reports.samples import AWKWARD, holds, pdf_pages

JUNE = Period(date(2026, 6, 3), date(2026, 6, 30), covered=True)


def trends(flagged, quiet):
    districts = [DistrictTrend(f"Up {n}", 90, Comparison(30, "up"), None) for n in range(flagged)]
    districts += [DistrictTrend(f"Quiet {n}", 9, Comparison(12, None), None) for n in range(quiet)]
    return Trends(JUNE, JUNE, JUNE, DistrictTrend("All districts", 1200, Comparison(900, "up"), None), tuple(districts))


def test_a_change_is_marked_by_more_than_colour_and_missing_data_is_not_zero():
    (slide,) = trend_slides(trends(1, 1), JUNE.last)
    assert slide.headline == "1,200 incidents, up on the 28 days before. 1 district changed beyond noise."
    assert slide.rows[1][2:] == (Cell("▲ up from 30", "up"), Cell("no data"))
    assert slide.rows[2][2] == Cell("12")


def test_no_flagged_district_is_left_off():
    slides = trend_slides(trends(35, 40), JUNE.last)
    assert [row[0].words for slide in slides for row in slide.rows[1:]] == [f"Up {n}" for n in range(35)]
    assert "40 quieter districts not shown" in slides[0].footnote


def test_a_slide_is_one_page_however_long_its_words_and_they_stay_literal():
    every = " ".join(AWKWARD)
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>'
    wordy = Slide("series", every, every, points=(every * 12,) * 4, map=picture)
    pages = pdf_pages(slides_pdf([*trend_slides(trends(2, 8), JUNE.last), wordy], "Footer"))
    assert len(pages) == 2
    assert holds(pages[0], "Quiet 7")
    assert holds(pages[1], every)


def test_a_last_day_that_is_left_out_is_named():
    assert "1 Jul 2026 is left out" in trend_slides(trends(1, 1), date(2026, 7, 1))[0].footnote
    assert "left out" not in trend_slides(trends(1, 1), JUNE.last)[0].footnote

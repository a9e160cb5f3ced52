import pytest

from refrain.acting.tables.extent import extent_of
from refrain.acting.tables.pages import Pages
from refrain.lexicon import load_lexicon
from refrain.surfaces.table import NearbyControl, NearbyText, NumberRun, PageNumber, Surroundings, Table


def extent(rows, *, read=0, pages=1, **around):
    table = Table(("Id",), tuple((str(n),) for n in range(rows)), surroundings=Surroundings(**around))
    return extent_of(table, load_lexicon(), rows_read=read or rows, pages_read=pages)


@pytest.mark.parametrize(
    "text",
    [
        "1-25 of 240", "Showing 1 to 25 of 1,240 entries (filtered from 5,000)", "1 bis 25 von 1.240", "1–25 sur 1 240",
        "240件中 1～25件", "共 240 条，第 1-25 条", "Näytetään 1–25 / 240", "Rows 0 - 24 (240 total, took 0.0003 s)",
        "Page 1 of 10", "第 1 页 / 共 10 页", "Showing 25 of 240", "1-25 of 2026",
    ],
)  # fmt: skip
def test_a_count_says_that_there_is_more(text):
    assert extent(25, texts=(NearbyText(text),)).count == f'"{text}"'


@pytest.mark.parametrize(
    "text",
    ["1-25 of 25", "Page 1 of 1", "1-10 of 240", "Step 1 of 3", "2027-01-25", "1/25/2027", "25.50", "$25 of $240",
     "01-25 2027", "25:30", "1 | 25 | 50", "0 of 25 selected", "3–27 March 2027"],
)  # fmt: skip
def test_other_numbers_do_not(text):
    assert not extent(25, texts=(NearbyText(text),)).stated


def test_the_last_page_is_whole_only_with_all_before_it():
    last = (NearbyText("231-240 of 240"),)
    assert extent(10, read=240, pages=24, texts=last).is_last
    assert extent(10, read=230, pages=23, texts=last).count


def test_a_pager_offers_more_by_its_numbers_or_its_words():
    def run(current, *numbers):
        return (NumberRun(tuple(PageNumber(n, n == current) for n in numbers)),)

    assert extent(5, runs=run(1, 1, 2, 3)).offered == "a link to page 2"
    assert extent(5, pages=3, runs=run(3, 1, 2, 3)).is_last
    assert not extent(5, runs=run(10, 10, 25, 50)).offered
    assert not extent(5, runs=run(14, *range(1, 31))).offered  # a calendar
    assert extent(5, controls=(NearbyControl("下一页"),)).offered
    assert extent(5, controls=(NearbyControl("Next »", is_enabled=False),)).is_last
    assert not extent(5, controls=(NearbyControl("Next steps"), NearbyControl(">"))).offered


def test_a_longer_page_replaces_the_last_only_if_it_begins_with_its_rows():
    def ids(*pages):
        first, second = (Table(rows=tuple(tuple(row.split()) for row in page)) for page in pages)
        return "".join(row[1] for row in Pages((first,)).then(second).joined().rows)

    assert ids(["1 a now", "2 b now"], ["1 a 1m", "2 b 1m", "3 c now"]) == "abc"
    assert ids(["1 a open", "2 b open"], ["1 c open", "2 d open", "3 e open"]) == "abcde"


def test_a_hint_can_name_the_control_that_turns_the_page():
    controls = (NearbyControl("Previous page", role="button"), NearbyControl("Next page", role="button"))
    assert extent(5, controls=controls).selector == 'role=button[name="Next page"]'


@pytest.mark.parametrize(
    ("total", "rows", "has_shifted"),
    [(4, "cd", False), (5, "cd", False), (5, "bc", True), (3, "d", True), (4, "bd", False)],
)
def test_rows_have_shifted_if_the_total_fell_or_a_row_came_again_as_it_rose(total, rows, has_shifted):
    def page(rows, text):
        return Table(rows=tuple(map(tuple, rows)), surroundings=Surroundings((NearbyText(text),)))

    pages = Pages((page("ab", "1-2 of 4"), page(rows, f"3-{2 + len(rows)} of {total}")))
    assert pages.have_shifted == has_shifted

import pytest

from refrain.acting.tables.totals import total_wording, unmet_total
from refrain.lexicon import load_lexicon
from refrain.surfaces.table import NearbyText, Surroundings, Table


def beside(*texts):
    return Table(surroundings=Surroundings(tuple(map(NearbyText, texts))))


@pytest.mark.parametrize("text", ["{} results", "Orders ({})", "Total {}", "Found {} orders", "Offen: {}", "共 {} 条"])
def test_a_number_that_was_that_of_the_rows_must_not_exceed_them(text):
    lexicon = load_lexicon()
    wording = total_wording(beside("3 alerts", text.format(7)), 7, lexicon)
    today = beside("9,000 alerts", text.format("1,240"))
    assert unmet_total(today, 25, wording, lexicon) == f'"{text.format("1,240")}"'
    assert not unmet_total(today, 1240, wording, lexicon)


@pytest.mark.parametrize(
    "text", ["Top 7", "Last 7 days", "7 per page", "Rows per page: 7", "Total: $7", "7", "8 results"]
)
def test_other_numbers_are_no_total(text):
    assert not total_wording(beside(text), 7, load_lexicon())

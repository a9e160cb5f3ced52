import random

import pytest

from refrain.acting.tables.cards import in_columns
from refrain.errors import RefrainError
from refrain.surfaces.table import Table


def lined_up(*cards, recorded=()):
    """Each card is a list of (kind, text)."""
    kinds, rows = (tuple(tuple(part[side] for part in card) for card in cards) for side in (0, 1))
    return [list(row) for row in in_columns(Table(rows=rows, kinds=kinds), recorded)[0].rows]


@pytest.mark.parametrize("seed", range(30))
def test_whichever_parts_are_missing_each_recorded_column_holds_its_own_kind(seed):
    chance, kinds = random.Random(seed), ["h3", "p badge", "p price", "p stock", "a"]
    cards = [
        [(kind, kind) for kind in kinds if kind == "h3" or chance.random() < 0.6] for _ in range(chance.randint(1, 5))
    ]
    for card, row in zip(cards, lined_up(*cards, recorded=kinds), strict=True):
        assert row == [kind if (kind, kind) in card else "" for kind in kinds]


def test_a_badge_on_one_card_comes_last():
    plain, sale = [("h3", "Nut"), ("p", "2.10")], [("h3", "Cam"), ("span", "Sale"), ("p", "4.75")]
    assert lined_up(plain, sale) == [["Nut", "2.10", ""], ["Cam", "4.75", "Sale"]]


def test_a_class_for_a_state_makes_no_column():
    cards = [("h3", "Nut"), ("p in", "Yes")], [("h3", "Cam"), ("p out", "No")]
    assert lined_up(*cards) == [["Nut", "Yes"], ["Cam", "No"]]


def test_lines_without_classes_go_by_their_kind_of_text_or_are_refused():
    whole = [("h3", "Ann"), ("p", "Tel: 12"), ("p", "Fax: 34")]
    assert lined_up(whole, [("h3", "Bo"), ("p", "Fax: 56")])[1] == ["Bo", "", "Fax: 56"]
    with pytest.raises(RefrainError, match="Bo"):
        lined_up([("h3", "Ann"), ("p", "Sales"), ("p", "Oslo")], [("h3", "Bo"), ("p", "Paris")])


def test_a_redesign_does_not_empty_the_recorded_columns():
    assert lined_up([("h2", "Nut"), ("div cost", "2.10")], recorded=["h3", "p price"]) == [["Nut", "2.10"]]
    with pytest.raises(RefrainError, match="none of which"):
        lined_up([("div head", "Nut"), ("div body", "2.10 Few")], recorded=["h3", "p price", "p stock"])

import random

import pytest

from refrain.surfaces.web.tables.stitch import Doubt, Stitcher
from refrain.surfaces.web.tables.view import Row, Scroll, View

HEIGHT, IN_VIEW = 20, 200


def view(texts, at, *, extra=0, shift=0, numbered=False, without=()):
    """A virtual list that is scrolled to `at`, and draws `extra` rows beyond each edge."""
    length = len(texts) * HEIGHT
    at = max(0, min(at, length - IN_VIEW))
    drawn = range(max(0, int(at // HEIGHT) - extra), min(len(texts), int((at + IN_VIEW) // HEIGHT) + 1 + extra))
    tops = {n: n * HEIGHT + shift for n in drawn if n not in without}
    rows = tuple(Row((texts[n],), top=top, bottom=top + HEIGHT, index=(n + 1) * numbered) for n, top in tops.items())
    return View(rows=rows, down=Scroll(at, IN_VIEW, length), end=length, drawn_from=rows[0].top, owns_room=True)


def begun(texts):
    stitcher = Stitcher(view(texts, 0))
    while stitcher.take(view(texts, 0)):
        pass
    return stitcher


@pytest.mark.parametrize("seed", range(40))
def test_every_row_is_taken_once_whether_rows_repeat_or_move(seed):
    chance = random.Random(seed)
    moves = chance.random() < 0.5
    texts = [f"r{n}" if moves else chance.choice("aab") for n in range(chance.randint(40, 90))]
    manner = {"extra": chance.randint(0, 8), "numbered": chance.random() < 0.3}
    stitcher = Stitcher(look := view(texts, 0, **manner))
    while stitcher.take(look):
        look = view(texts, stitcher.rows[-1].bottom - IN_VIEW / 4, shift=chance.randint(-30, 30) * moves, **manner)
        assert stitcher.lack(look) == ""
    assert [row[0] for row in stitcher.table().rows] == texts


TEXTS = [f"r{n}" for n in range(60)]


def test_a_look_that_would_lose_rows_lacks_something():
    assert "did not draw" in begun(TEXTS).lack(view(TEXTS, 400))
    assert "never drawn" in begun(TEXTS).lack(view(TEXTS, 160, without=[13]))
    assert "room for more" in begun(TEXTS).lack(view(TEXTS, 0))
    assert "blank" in begun(TEXTS).lack(view([*TEXTS[:13], "…", *TEXTS[14:]], 160))


def test_stand_ins_and_recycled_rows_are_doubted():
    assert begun(TEXTS).doubt(view(TEXTS, 160)) is Doubt.NONE
    assert begun(TEXTS).doubt(view([*TEXTS[:11], *(f"Zeile {n} lädt" for n in range(49))], 160)) is Doubt.SOME
    assert begun(TEXTS).doubt(view([*TEXTS[:11], *["Lädt…"] * 49], 160)) is Doubt.MUCH
    assert begun(TEXTS).doubt(view([*TEXTS[:11], *TEXTS[:49]], 160)) is Doubt.SOME

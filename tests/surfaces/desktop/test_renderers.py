"""Cells that one shared panel paints, against a stand-in for Java's bridge."""

import asyncio
from itertools import count

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.toolkits.swing_renderers import painted
from refrain.surfaces.desktop.node import AccessibleNode

LABEL, TREE = 29, 65


class Bridge:
    """A question to a cell sets the one label up for its row, and so does a repaint for some other row."""

    def __init__(self, repaints=(), role=LABEL):
        self.repaints, self.role, self.row, self.readings = repaints, role, "", count()

    async def ask(self, *calls):
        await asyncio.sleep(0)
        return list(map(self.answer, calls))

    async def one(self, call):
        return (await self.ask(call))[0]

    def answer(self, call):
        asked = call.body[1] if call.member == "Get" else call.member
        if call.path != "label":
            self.row = call.path
        if asked == "Name" and (reading := next(self.readings)) in self.repaints:
            self.row = f"Repainted {reading}"
        facts = {"GetChildren": [("", "label")], "ChildCount": 1, "GetRole": self.role, "GetState": [roles.VISIBLE, 0]}
        return facts.get(asked, self.row)


def read(bridge, *rows):
    async def together():
        return await asyncio.gather(*(painted(bridge, AccessibleNode(row, "group"), row) for row in rows))

    return [(each.name, "incomplete" in each.states) for each in asyncio.run(together())]


def test_cells_that_are_read_together_each_get_their_own_text():
    assert read(Bridge(), "Desk", "Sofa", "Locker") == [("Desk", False), ("Sofa", False), ("Locker", False)]


def test_a_reading_that_a_repaint_spoiled_is_made_again():
    assert read(Bridge(repaints=(0, 3)), "Desk") == [("Desk", False)]


def test_a_cell_that_cannot_be_read_says_so():
    assert read(Bridge(repaints=range(99)), "Desk") == read(Bridge(role=TREE), "Desk") == [("", True)]

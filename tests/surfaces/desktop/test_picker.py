"""Choosing from a drop-down list whose options are made as it opens, and have a title and a description."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from refrain.surfaces.desktop.input import picker
from refrain.surfaces.desktop.node import AccessibleNode, Rect, State, Window
from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.protocol import NotActionable

FORM, LIST = Rect(0, 0, 400, 300), Rect(50, 50, 200, 100)
OPTIONS = [("Post", "Takes a week."), ("Post", "Signed for."), ("Courier", "Arrives today.")]


def tree(is_open):
    box = AccessibleNode(
        "box", "combobox", value="Fax", box=LIST, states=frozenset({State.EXPANDED} if is_open else ())
    )
    roots, stack = [AccessibleNode("form", "window", "Send", box=FORM, children=(box,))], [Window(1, 1, "Send", FORM)]
    if is_open:
        options = (
            AccessibleNode(f"option {at}", "option", children=tuple(AccessibleNode(e, "text", e) for e in texts))
            for at, texts in enumerate(OPTIONS)
        )
        roots.append(AccessibleNode("list", "menu", box=LIST, children=tuple(options)))
        stack.insert(0, Window(2, 1, "", LIST, popup=True))
    return Tree(roots, stack, bool)


@pytest.fixture
def select(monkeypatch):
    """Returns what was clicked, and the receipt. Each reading of the tree takes a second."""
    clock, clicked = SimpleNamespace(now=0), []
    monkeypatch.setattr(picker, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def select(label, opens_at=0, is_open=False, closes=False):
        async def read_tree():
            clock.now += 1
            app.latest = tree(clock.now >= opens_at and not app.screen.press.called)
            app.latest = Tree([], [], bool) if closes and app.screen.press.called else app.latest
            return app.latest

        access = AsyncMock(**{"folded.return_value": ()})
        app = SimpleNamespace(access=access, screen=AsyncMock(), latest=tree(is_open), read_tree=read_tree)
        devices = AsyncMock()
        devices.point_on.side_effect = lambda widget: widget.node.key
        devices.click.side_effect = lambda key, **_: clicked.append(key)
        receipt = asyncio.run(picker.ItemPicker(app, devices).select(app.latest.by_key["box"], [label]))
        return clicked, receipt

    return select


@pytest.mark.parametrize("opens_at", [0, 4])
def test_an_option_is_chosen_by_its_title_even_if_the_list_is_late(select, opens_at):
    clicked, receipt = select("Courier", opens_at)
    assert clicked == ["box", "option 2"]
    assert receipt == picker.Receipt(picker.ControlState(chosen=("Courier",)))


def test_a_list_that_is_open_already_is_not_clicked_shut(select):
    assert select("Courier", is_open=True)[0] == ["option 2"]


@pytest.mark.parametrize(("label", "refusal"), [("Post", "has 2 items called"), ("Arrives today.", "has no")])
def test_a_shared_title_or_a_description_chooses_nothing(select, label, refusal):
    with pytest.raises(NotActionable, match=refusal):
        select(label)


def test_a_list_that_tells_no_options_says_so(select, monkeypatch):
    monkeypatch.setitem(globals(), "OPTIONS", [])
    with pytest.raises(NotActionable, match="tells none of its options"):
        select("Courier")


def test_a_missing_option_is_named_even_if_shutting_the_list_closes_its_window(select):
    with pytest.raises(NotActionable, match=r'no "Drone".*window then closed') as refusal:
        select("Drone", closes=True)
    assert refusal.value.final

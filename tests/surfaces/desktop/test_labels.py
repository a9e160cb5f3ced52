"""Labels in popovers, tooltips as names, and list items whose labels hold a count."""

from dataclasses import replace

import pytest

from refrain.flow.model import Target
from refrain.lexicon import load_lexicon
from refrain.surfaces.desktop import matching
from refrain.surfaces.desktop.atspi.toolkits.gtk3 import Gtk3
from refrain.surfaces.desktop.elements import capture_of, element_of
from refrain.surfaces.desktop.node import Window
from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.protocol import Selector
from refrain.targeting.bound import BoundTarget
from refrain.targeting.describe import has_count
from refrain.targeting.resolver import resolve
from refrain.targeting.similarity import appearance_of
from tests.surfaces.desktop.test_matching import cards, described, node, tree_of, window


def labelled(tree, label):
    return [each.node for each in matching.by_selector(tree, Selector("", label=label), "fill")]


def test_a_field_in_a_popover_goes_by_its_label():
    name, owner = (node("textbox", box=(220, y, 200, 30), states="editable") for y in (230, 300))
    labels = node("text", "List Name", box=(220, 205, 200, 18)), node("text", "Owner", box=(220, 275, 200, 18))
    main, popover = window(), node("menu", "", *labels, name, owner, box=(200, 200, 250, 150))
    stack = [Window(2, 1, "", popover.box, popup=True), Window(1, 1, "Books", main.box)]
    tree = Tree([main, popover], stack, lambda pid: True)
    assert (labelled(tree, "List Name"), labelled(tree, "Owner")) == ([name], [owner])


def test_a_field_that_floats_over_a_window_does_not_take_a_label_from_beneath():
    menu = node("menu", "", node("textbox", box=(100, 10, 200, 30)), box=(100, 10, 200, 30), states="floats")
    assert not labelled(tree_of(window(node("text", "Owner", box=(10, 15, 80, 18)), menu)), "Owner")


@pytest.mark.parametrize(
    ("lines", "chosen"),
    [
        (("Today;5", "Inbox;6"), 1),
        (("Inbox;12 notes", "Today;0"), 0),
        (("Inbox", "Today;0"), 0),
        (("Old Inbox;5", "Today;5"), None),
        (("Inbox;6", "Inbox;7"), None),
    ],
)
def test_an_item_that_was_named_by_its_title_may_have_another_count(lines, chosen):
    description, element = described(cards("Inbox;5", "Today;0"), "Inbox")
    assert description.target == Target("option", "Inbox")
    evidence = replace(appearance_of(element), traits=" ".join(description.traits))
    bound, tree = BoundTarget.bind(description.target, evidence, {}), cards(*lines)
    candidates = [element_of(tree, each, "") for each in tree.widgets if each.node.role == "option"]
    assert resolve(bound, candidates, load_lexicon()).element == (None if chosen is None else candidates[chosen])


@pytest.mark.parametrize(("lines", "said"), [(("Room;5", "Room;6"), "Room"), (("Room;5", "Hall;2"), "Room 5")])
def test_a_number_that_was_said_or_tells_items_apart_is_kept(lines, said):
    assert described(cards(*lines), said)[0].target.name == "Room 5"


@pytest.mark.parametrize(
    ("lines", "is_a_count"),
    [(("Inbox;5", "Today"), True), (("Room;5", "Room;6"), False), (("Room;5",), False), (("Room 5", "Hall"), False)],
)
def test_a_number_in_a_label_of_its_own_is_a_count_among_items_with_other_titles(lines, is_a_count):
    tree = cards(*lines)
    first = next(each for each in tree.widgets if each.node.role == "option")
    assert has_count(capture_of(tree, first, "", reading=False)) == is_a_count


@pytest.mark.parametrize(
    ("other", "said", "name"),
    [("Save", "Main Menu", "Menu"), ("Save", "Menu", ""), ("Save", "Main", ""), ("Main Menu", "Main Menu", "")],
)
def test_a_button_goes_by_its_tooltip_unless_another_has_that_name(other, said, name):
    tree = tree_of(window(node("button", "Menu", hint="Main Menu"), node("button", other)))
    assert matching.name_behind_tooltip(tree, Selector("", role="button", name=said)) == name


def test_the_tooltip_of_a_gtk3_menu_button_is_read():
    assert [name for name in ("", "Menu", "Save") if Gtk3().is_real_name(name)] == ["Save"]

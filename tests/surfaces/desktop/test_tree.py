"""Which tree belongs to which window, and which window is current."""

from itertools import permutations

import pytest

from refrain.surfaces.desktop.elements import is_dialog, page_of
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window
from refrain.surfaces.desktop.tree import Tree

MAIN = AccessibleNode("main", "window", "Planner", box=Rect(0, 0, 900, 700))
FORM = AccessibleNode("form", "window", "Edit task", box=Rect(100, 100, 600, 400))
PICKER = AccessibleNode("picker", "window", box=Rect(400, 200, 300, 200))
STACK = [
    Window(3, 1, "Planner", PICKER.box, modal=True),
    Window(2, 1, "Edit task", FORM.box, modal=True),
    Window(1, 1, "Planner", MAIN.box),
]


@pytest.mark.parametrize("roots", list(permutations([MAIN, FORM, PICKER])))
def test_a_window_that_borrows_the_main_windows_title_keeps_its_own_tree(roots):
    tree = Tree(roots, STACK, lambda pid: True)
    assert [top.node.key for top in tree.windows] == ["picker", "form", "main"]
    assert tree.is_behind(tree.by_key["main"])


def test_a_window_whose_tree_is_late_takes_no_other():
    tree = Tree([MAIN, FORM], STACK, lambda pid: True)
    assert tree.by_key["main"].window.id == 1 and not tree.complete


def test_a_plain_modal_window_under_another_is_still_a_dialog():
    tree = Tree([MAIN, FORM, PICKER], STACK, lambda pid: True)
    assert (tree.main.node.key, tree.front.node.key) == ("main", "picker")
    assert page_of(tree, "app://planner").heading == "Planner" and is_dialog(tree, tree.by_key["form"])
    assert tree.is_behind(tree.by_key["form"]) and tree.by_key["form"] in tree.widgets

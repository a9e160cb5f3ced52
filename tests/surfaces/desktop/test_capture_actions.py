"""What a click amounts to, on trees that are written out here."""

from refrain.surfaces.desktop.backend import InputEvent
from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window
from refrain.surfaces.desktop.tree import Tree

URL = "app://basket"


def node(role, name, box, *children):
    return AccessibleNode(f"{role} {name}", role, name, box=Rect(*box), children=children)


def tree_of(main, *popups):
    """The last popup is in front."""
    roots = (main, *popups)
    stack = [Window(number, 1, root.name, root.box, popup=root is not main) for number, root in enumerate(roots)]
    return Tree(roots, stack[::-1], lambda pid: True)


ROWS = [node("option", name, (0, 100 * at, 400, 100)) for at, name in enumerate(("Apple", "Banana"))]
MAIN = node("window", "Basket", (0, 0, 900, 600), node("listbox", "Fruit", (0, 0, 400, 300), *ROWS))


def test_a_click_keeps_only_the_options_that_it_needs():
    def options(**how):
        return actions.for_special_click(tree_of(MAIN), InputEvent("down", (10, 10), **how), URL).options

    assert options(button="middle") == {"button": "middle"}
    assert options(held_keys=("Shift", "Control")) == {"modifiers": "ctrl,shift"}


def test_a_right_click_below_the_rows_of_a_list_is_lost_since_a_replay_would_hit_a_row():
    action = actions.for_special_click(tree_of(MAIN), InputEvent("down", (10, 250), button="right"), URL)
    assert action.verb == "lost"


def test_an_item_of_a_submenu_that_is_also_a_window_of_its_own_has_its_whole_path():
    submenu = node("menu", "inner", (700, 300, 150, 30), node("menuitem", "Ripe", (700, 300, 150, 30)))
    menu = node("menu", "outer", (500, 300, 200, 30), node("menuitem", "Label", (500, 300, 200, 30), submenu))
    tree = tree_of(MAIN, menu, submenu)
    assert actions.for_activation(tree, tree.widget_at((750, 310)), URL).values == ("Label > Ripe",)

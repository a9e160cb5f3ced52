"""What each toolkit's module makes of the trees that the toolkit reports, and how its bridge is switched on."""

from dataclasses import replace

import pytest

from refrain.surfaces.desktop.atspi.toolkits import toolkit_for
from refrain.surfaces.desktop.launch import program_name
from refrain.surfaces.desktop.linux.bridges import missing_bridges, with_bridges
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window
from refrain.surfaces.desktop.tree import Tree

GTK4, SWING = toolkit_for("GTK", "4.8.3"), toolkit_for("J2SE-access-bridge", "1.0")
QT, CHROMIUM = toolkit_for("Qt", "6.4.2"), toolkit_for("Chromium", "1.0")


def node(role, name="", *children, box=(0, 0, 10, 10), states="", **fields):
    return AccessibleNode(
        f"{role}/{name}", role, name, states=frozenset(states.split()), box=Rect(*box), children=children, **fields
    )


def in_gtk4(child):
    return GTK4.windows_in(node("window", "Orders", child))[0].children[0]


def test_a_gtk4_window_and_its_popover_are_each_put_where_they_show():
    content = node("generic", "GtkPopoverContent", node("menuitem", "Save", box=(478, 46, 40, 32)))
    opener = node("button", "Menu", node("menu", "GtkPopoverMenu", content, box=(436, 6, 124, 114)), box=(9, 6, 34, 34))
    roots = GTK4.windows_in(node("window", "Orders", opener, box=(0, 0, 590, 440)))
    stack = [Window(2, 1, "", Rect(1196, 42, 124, 114), popup=True), Window(1, 1, "Orders", Rect(800, 18, 600, 450))]
    widgets = Tree(roots, stack, lambda _: True).by_key
    assert widgets["button/Menu"].node.box == Rect(814, 29, 34, 34)
    assert widgets["menuitem/Save"].node.box == Rect(1238, 82, 40, 32)
    assert widgets["menuitem/Save"].in_popup


@pytest.mark.parametrize("is_open", [True, False])
def test_a_gtk4_drop_down_is_expanded_while_its_popover_shows(is_open):
    popover = node("generic", "GtkPopover", node("generic", "GtkPopoverContent"))
    assert ("expanded" in in_gtk4(node("combobox", "Country", *[popover] * is_open)).states) == is_open


@pytest.mark.parametrize(("transient", "role"), [(True, "dialog"), (False, "window")])
def test_a_gtk4_window_that_belongs_to_another_is_a_dialog(transient, role):
    stack = [Window(1, 1, "Save As", Rect(0, 0, 10, 10), transient=transient)]
    assert Tree(GTK4.windows_in(node("window", "Save As")), stack, lambda _: True).front.node.role == role


@pytest.mark.parametrize(
    ("reported", "drawn", "name"),
    [("GtkToggleButton", "", ""), ("PayPal", "PayPal", "PayPal"), ("_OK OK", "OK", "OK"), ("a_b", "a_b", "a_b")],
)
def test_a_gtk4_control_is_named_as_it_is_drawn(reported, drawn, name):
    assert in_gtk4(node("button", reported, node("text", drawn or "GtkLabel"))).label == name


def test_a_gtk4_row_that_scrolled_away_does_not_keep_its_old_place():
    rows = [
        node("option", "gone", box=(0, 100, 90, 20), states="offscreen"),
        node("option", box=(0, 100, 90, 20), index=1),
    ]
    assert in_gtk4(node("listbox", "", *rows)).children[0].box == Rect(0, 80, 90, 20)


@pytest.mark.parametrize(("rows", "is_whole"), [(None, False), (199, True), (200, False)])
def test_a_gtk4_table_that_may_have_more_rows_is_incomplete(rows, is_whole):
    body = [node("listbox", "", *[node("row")] * rows)] if rows else []
    assert ("incomplete" not in in_gtk4(node("treegrid", "", *body)).states) == is_whole


def swing_table(*titles):
    headers = [
        replace(node("columnheader", "Status", box=(50 * at, 20, 50, 19), index=at), key=str(at)) for at in (0, 1)
    ]
    drawn = (node("text", title, box=(), index=at) for at, title in enumerate(titles))
    table, bar = node("table", "", node("row", "", *headers)), node("group", "", *drawn, box=(0, 20, 100, 19))
    return SWING.windows_in(node("window", "", table, bar))[0].children[0]


def test_swing_columns_are_named_by_their_drawn_titles_and_not_by_the_shared_renderer():
    table = swing_table("Customer", "Status")
    assert [each.name for each in table.children[0].children] == ["Customer", "Status"]
    assert "incomplete" not in table.states
    assert "incomplete" in swing_table("Customer").states


def test_swing_items_keep_their_key_though_they_are_made_anew():
    first, again = (SWING.corrected(node("listbox", "", node("text", name))).children[0] for name in "ab")
    assert (first.role, first.key) == ("option", again.key)


def test_the_page_of_a_later_swing_tab_is_put_back_into_its_pane():
    tab = node("tab", "Tree", node("generic", box=(135, 67, 593, 377)), box=(133, 43, 53, 18))
    [tab] = SWING.corrected(node("tablist", "Tree", tab, box=(1, 41, 598, 404))).children
    assert tab.children[0].box == Rect(3, 65, 593, 377)


def test_the_items_of_an_open_swing_menu_are_listed_once_and_where_that_menu_is():
    save = node("menuitem", "Save", box=(2, 23, 55, 19))
    opener, menu = node("menuitem", "File", save, box=(1, 20, 37, 19)), node("menu", "", save, box=(1, 39, 57, 24))
    [window] = SWING.joined([node("window", "", menu, opener)])
    assert [each.box for each in window.walk() if each.name == "Save"] == [Rect(2, 42, 55, 19)]


def test_a_swing_item_that_is_out_of_view_gets_a_place_to_scroll_to():
    items = node("text", "a", box=(0, 50, 90, 17)), node("text", "b", box=(), index=1, states="offscreen")
    assert SWING.corrected(node("listbox", "", *items)).children[1].box == Rect(0, 67, 90, 17)


def test_qt_leaves_out_the_table_of_a_hidden_page():
    pages = node("table", "Lines", node("row"), box=()), node("table", "Accounts")
    assert [each.name for each in QT.corrected(node("generic", "", *pages)).children] == ["Accounts"]


def test_qt_leaves_out_hidden_columns_and_docks_behind_a_tab():
    options = node("listbox", "", node("option", "id", box=()), node("option", "France"))
    assert [each.name for each in QT.corrected(options).children] == ["France"]
    docks = node("group", "Log", box=(-690, -34, 640, 41)), node("group", "Help", box=(1027, 526, 123, 41))
    assert [each.name for each in QT.corrected(node("window", "", *docks, box=(450, 507, 700, 450))).children] == [
        "Help"
    ]


def test_a_chromium_table_has_its_header_apart_and_is_incomplete_with_spans():
    header, row = node("row", "", *[node("columnheader")] * 2), node("row", "", *[node("cell")] * 2)
    table = CHROMIUM.corrected(node("table", "", node("group", "", header), node("group", "", row, row)))
    assert ([each.index for each in table.children], table.states) == ([-1, 0, 1], frozenset())
    assert "incomplete" in CHROMIUM.corrected(node("table", "", header, node("row", "", node("cell")))).states


@pytest.mark.parametrize("command", ["/usr/bin/app a=b", "env X=1 app", "/usr/bin/env -i -u Y X=/a env -- /opt/app x"])
def test_a_program_is_known_by_its_own_name(command):
    assert program_name(command.split()) == "app"


def test_the_bridge_of_java_is_named_while_it_is_missing_and_switched_on_once_it_is_there(tmp_path):
    def install(*files):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True)
            (tmp_path / file).touch()

    def options():
        return with_bridges({"JAVA_TOOL_OPTIONS": "-Xmx1g"}, tmp_path)["JAVA_TOOL_OPTIONS"]

    assert missing_bridges(tmp_path) == []
    install("usr/lib/jvm/17/lib/libawt_xawt.so")
    assert missing_bridges(tmp_path) == ["Java shows no controls without the package libatk-wrapper-java-jni"]
    assert options() == "-Xmx1g"
    install("usr/share/java/java-atk-wrapper.jar", "usr/lib/x86_64-linux-gnu/jni/libatk-wrapper.so")
    [unguarded] = missing_bridges(tmp_path)  # this Java has no compiler
    assert "deadlock" in unguarded
    assert options().startswith('-Xmx1g "-Xbootclasspath/a:') and options().endswith("AtkWrapper")

import io
from unittest import mock

import pytest
from PIL import Image

from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect, Evidence, Target
from refrain.lexicon import load_lexicon
from refrain.surfaces.desktop.node import tooltip_text
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.identity import differences
from refrain.vault import Secret
from tests.apps.desktop import GTK_FORM, TK_CANVAS, TK_FORM, TK_NAME, TK_SAVE, button
from tests.surfaces.desktop.driver import Driver


@pytest.fixture(scope="module")
def form(programs, tmp_path_factory):
    # Steps that are to fail get no time, so it is only in overtime that they can open a menu and find out why.
    hurried = mock.patch.multiple("refrain.surfaces.desktop.app", _MIN_TIMEOUT=0, _OVERTIME=15, _PROBE_TIMEOUT=15)
    with hurried, Driver(GTK_FORM, tmp_path_factory.mktemp("form"), recording=False) as app:
        yield app


def test_each_kind_of_control_takes_its_value(form):
    form.do("fill", "label=Name", "Ann")
    form.do("type", "label=Name", " Lee 李")
    form.do("select", "label=Size", "Large")
    form.do("fill", "label=Count", "7")
    form.do("fill", "label=Volume", "40")
    form.do("check", "label=Gift")
    assert form.do("check", "label=Gift").delivered is Delivered.NO
    held = form.saved()
    assert [held[key] for key in ("name", "size", "count", "volume", "gift")] == ["Ann Lee 李", "Large", 7, 40, True]
    form.do("uncheck", "label=Gift")
    form.do("type", "label=Name", "Bob", clear="true")
    form.do("press", "label=Name", "Backspace")
    held = form.saved()
    assert (held["name"], held["gift"]) == ("Bo", False)


HALF_TICKED = """
import gi, pathlib
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

def toggled(box):
    box.set_inconsistent(False)
    pathlib.Path("ticked").write_text(str(box.get_active()))

box = Gtk.CheckButton(label="All parts", inconsistent=True)
box.connect("toggled", toggled)
Gtk.Window(title="Parts", child=box).show_all()
Gtk.main()
"""


def test_a_half_ticked_box_is_cleared(programs, tmp_path):
    with Driver([GTK_FORM[0], "-c", HALF_TICKED], tmp_path, recording=False) as app:
        app.do("uncheck", "label=All parts")
    assert (tmp_path / "ticked").read_text() == "False"


def test_an_action_that_the_application_calls_failed_is_not_done(form):
    with mock.patch.object(form.surface._app.access, "_send", mock.AsyncMock(return_value=False)):
        error = form.fails("click", "label=Gift", timeout=5)
    assert "failed" in error.message and error.delivered is Delivered.UNKNOWN


def test_a_value_that_the_field_cuts_fails(form):
    error = form.fails("fill", "label=Name", "x" * 25, timeout=5)
    assert (error.code, error.hint) == (Code.EXPECTATION_FAILED, "The field takes 20 characters.")


def test_a_spin_button_is_read_back_as_the_application_uses_it(form):
    error = form.fails("fill", "label=Count", "150", timeout=5)
    assert error.code is Code.EXPECTATION_FAILED and 'shows "99"' in error.message
    form.do("type", "label=Count", "12", clear="true")
    assert form.saved()["count"] == 12


def test_a_tooltip_is_what_it_shows_and_not_its_markup():
    assert (
        tooltip_text("<p style='white-space:pre'>Count <b>w</b>ords\n&amp; lines<br>now</p>")
        == "Count words & lines now"
    )
    assert tooltip_text("Insert <name> if a < b") == "Insert <name> if a < b"


def test_a_password_goes_in_and_never_comes_out(form):
    outcome = form.do("fill", "label=PIN", "hunter2-77")
    assert form.saved()["pin"] == "hunter2-77"
    assert "hunter2" not in f"{form.snapshot()} {form.run(form.surface.text())} {form.element('label=PIN')!r} {outcome}"
    assert "never read" in form.fails("get", "value", "label=PIN").message
    assert form.fails("fill", "label=PIN", "longer-than-twelve", timeout=5).code is Code.EXPECTATION_FAILED


def test_a_secret_in_a_plain_field_is_blacked_out_in_a_screenshot(form):
    form.vault.add(Secret("token", "tok-5521"))
    form.do("fill", "label=Name", "tok-5521")
    left, top, width, height = form.run(form.surface.box_of(form.element("label=Name")))
    picture = Image.open(io.BytesIO(form.run(form.surface.screenshot())))
    assert picture.crop((left, top, left + width, top + height)).getcolors() == [(width * height, (0, 0, 0))]
    assert picture.getpixel((left - 2, top)) != (0, 0, 0)


def test_a_point_of_a_screenshot_leads_back_to_its_element(form):
    save = form.element(button("Save"))
    left, top, width, height = form.run(form.surface.boxes([save.handle, "gone|0"])).pop(save.handle)
    assert form.run(form.surface.element_at(left + width / 2, top + height / 2, "click")) == save
    assert form.run(form.surface.element_at(-5, -5, "click")) is None


def test_menus_are_followed_by_name_or_click_by_click(form):
    form.do("menu", "File > Export > As CSV")
    form.do("click", 'role=menuitem[name="File"]')
    form.do("check", 'role=menuitemcheckbox[name="Wrap"]')
    held = form.saved()
    assert "exported" in held["events"] and held["wrap"]


def test_a_menu_item_that_cannot_be_used_is_explained_and_the_menu_shut(form):
    missing, disabled = form.fails("menu", "File > Print"), form.fails("menu", "File > Archive")
    assert missing.code is Code.NOT_FOUND and "it has Save, Export, Archive" in missing.message
    assert "disabled" in disabled.message and disabled.delivered is Delivered.NO
    assert "Quit" not in form.snapshot()


def test_tabs_and_expanders_reveal_what_they_hold(form):
    form.do("click", 'role=tab[name="Shipping"]')
    assert "Insured" not in form.snapshot()
    form.do("expand", "text=More")
    assert "Insured" in form.snapshot(changed=True)
    assert "About shipping" in form.snapshot()
    assert form.do("expand", "text=More").delivered is Delivered.NO


def test_a_snapshot_is_a_skeleton_that_can_be_drilled_into(form):
    skeleton = form.snapshot()
    assert 'textbox "Name:"' in skeleton and "not shown" in skeleton
    assert skeleton.count("- row") == 10 < form.snapshot("role=table").count("- row")
    assert 'menuitem "Archive" [disabled]' in form.snapshot('role=menuitem[name="File"]')
    assert form.snapshot(text="gift").startswith('- checkbox "Gift"')


def test_a_snapshot_of_something_that_is_not_there_says_so(form):
    with pytest.raises(RefrainError, match="Nothing matches"):
        form.run(form.actor.wait_for(form.locator("text=Nowhere"), "snapshot", 0.3))


@pytest.mark.long
def test_a_long_table_is_read_searched_and_scrolled(form):
    rows = form.do("get", "table", "role=table").value
    assert len(rows) == 150 and rows[-1] == {"Part": "Part 150", "Weight": "450 kg"}
    assert "231 kg" in form.snapshot(text="Part 77") and form.snapshot(text="Part 14").count("- row") == 11
    form.do("dblclick", 'role=cell[name="Part 140"]', timeout=2)
    held = form.saved()
    assert "opened Part 140" in held["events"]
    form.do("scroll", "role=table", direction="top")
    assert form.saved()["scrolled"] == 0 < held["scrolled"]
    form.do("select", "role=table", "Part 3")
    assert form.saved()["part"] == "Part 3"
    assert form.do("get", "text", "text=9 kg", row="Part 3").element.column == "Weight"


def test_a_second_match_far_down_a_list_is_noticed(form):
    form.do("scroll", "role=table", direction="top")
    assert form.do("get", "text", "text=3 kg").element.row_number == 1
    assert form.fails("click", "text=50 kg", timeout=0.1).code is Code.AMBIGUOUS_TARGET  # rows 50 and 150


def test_an_access_key_has_the_risk_of_what_it_sets_off(form):
    form.do("fill", "label=PIN", "")
    moved = form.do("press", "Alt+n")
    assert (moved.risk, moved.writes, moved.effect) == ("", (), Effect.READ)
    assert 'button "Delete"' in form.do("press", "Alt+d").risk


def test_a_ref_is_stale_once_its_node_shows_another_row(form):
    form.do("scroll", "role=table", direction="top")
    ref = form.ref('cell "Part 1"')
    form.do("click", button("Rename"))
    assert form.fails("click", ref).code is Code.STALE_REF


def test_a_slider_is_dragged(form):
    form.do("fill", "label=Volume", "50")
    form.do("drag", "label=Volume", by="60,0")
    assert form.saved()["volume"] > 70


def test_nothing_behind_a_modal_dialog_is_pressed(form):
    form.do("click", button("Ask"))
    yes = form.element(button("Yes"))
    assert (yes.dialog, yes.page.heading) == ("Notice", "Order") and "Keep the order?" in yes.overlay
    for step in (("click", button("Crash")), ("menu", "File > Quit")):
        error = form.fails(*step)
        assert "dialog" in error.message and error.delivered is Delivered.NO
    form.do("click", button("Yes"))
    assert "answered -8" in form.saved()["events"]


def test_a_key_does_not_deadlock_a_dialog_that_an_action_opened(form):
    form.do("click", button("Ask"))
    form.do("press", "Tab")
    form.do("press", "Escape")
    assert form.saved()["events"][-1] == "answered -4"


def test_an_error_dialog_fails_the_step_that_raised_it(form):
    assert "could not be saved" in form.fails("click", button("Submit"), timeout=5).message
    form.do("click", button("OK"))


def test_a_new_window_becomes_current_and_can_be_left(form):
    assert form.do("menu", "File > Ledger").observation.tab == 2
    listed = form.run(form.surface.window_list())
    assert [(each["id"], each["title"], each["current"]) for each in listed] == [
        (2, "Ledger", True),
        (1, "Order", False),
    ]
    assert form.fails("click", button("Crash")).code is Code.NOT_FOUND
    assert form.do("window", "Order").observation.page.heading == "Order"


def test_the_clipboard_goes_both_ways(form):
    assert "clipboard is empty" in form.fails("press", "label=Name", "Control+v").message
    form.do("clipboard", "贴 me")
    form.do("fill", "label=Name", "")
    form.do("press", "label=Name", "Control+v")
    assert form.saved()["name"] == "贴 me"
    for step in (("fill", "label=Name", "copied"), ("press", "Control+a"), ("press", "Control+c")):
        form.do(*step)
    assert form.do("clipboard").value == "copied"


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        (("click", "#save"), Code.INVALID_INPUT, "CSS or XPath"),
        (("click", "role=textbox"), Code.AMBIGUOUS_TARGET, "2 elements"),
        (("click", button("Locked")), Code.NOT_ACTIONABLE, "disabled"),
        (("fill", button("Save"), "x"), Code.NOT_ACTIONABLE, "takes no text"),
        (("type", "label=Name", "a\nb"), Code.INVALID_INPUT, "line break"),
        (("select", "label=Size", "Huge"), Code.NOT_FOUND, "Small, Medium, Large"),
        (("menu", "File >"), Code.INVALID_INPUT, "File > Save"),
        (("window", "9"), Code.NOT_FOUND, "no window"),
        (("back",), Code.INVALID_INPUT, "has no `back`"),
    ],
)
def test_a_bad_step_is_explained_and_not_delivered(form, step, code, words):
    error = form.fails(*step)
    assert (error.code, error.delivered) == (code, Delivered.NO) and words in error.message


@pytest.mark.programs
def test_qt_controls(tmp_path):
    with Driver(("featherpad", "--standalone"), tmp_path, recording=False) as app:
        app.do("fill", "role=textbox", "one\ntwo 二")
        app.do("menu", "File > Save As")
        app.do("type", "label=File name", str(tmp_path / "list.md"), clear="true")
        app.do("press", "Enter")
        assert (tmp_path / "list.md").read_text().strip() == "one\ntwo 二"
        (tmp_path / "other.txt").write_text("another")
        app.do("menu", "File > Open")
        app.do("dblclick", "text=other.txt")
        app.do("press", "role=textbox", "ContextMenu")
        app.do("menu", "Select All")
        app.do("press", "Control+c")
        assert app.do("clipboard").value == "another"
        app.do("menu", "Options > Preferences")
        app.do("select", "label=Tab position", "South")
        assert app.do("get", "value", "label=Tab position").value == "South"
        app.do("click", 'role=tab[name="Text"]')
        app.do("uncheck", "label=Wrap lines by default")
        assert app.do("get", "value", "label=Wrap lines by default").value == "false"


@pytest.mark.programs
@pytest.mark.long
def test_an_application_with_no_tree_is_driven_by_the_coordinates_of_its_screenshot(tmp_path):
    with Driver(TK_FORM, tmp_path) as app:
        assert "no accessibility tree" in app.snapshot()
        app.xdotool("getactivewindow", "windowmove", "--sync", 70, 90)
        picture = Image.open(io.BytesIO(app.run(app.surface.screenshot())))
        assert picture.size == (300, 220) and picture.getpixel((0, 110)) == (0, 0, 255) != picture.getpixel((0, 109))
        app.at("fill", TK_NAME, values=("Zoë 李",))
        app.at("click", TK_SAVE)
        app.at("drag", TK_CANVAS, (20, 200))
        app.at("scroll", TK_CANVAS, direction="down", pixels="50")
        noted = ["Zoë 李", "ButtonPress-1 150,160", "ButtonRelease-1 20,200", "Button-5 150,160"]
        assert (tmp_path / "saved.txt").read_text().splitlines() == noted
        with pytest.raises(Exception, match="outside the window"):
            app.at("click", (400, 10))


SCHEMES = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

schemes, box = Gtk.ListStore(str, str), Gtk.Box()
for row in (("s1", "Plain"), ("s2", "Dark")):
    schemes.append(row)
box.add(combo := Gtk.ComboBox(model=schemes, active=0))
combo.pack_start(drawn := Gtk.CellRendererText(), True)
combo.add_attribute(drawn, "text", 1)
box.add(icons := Gtk.IconView(model=schemes, text_column=0))
Gtk.Window(title="Look", child=box).show_all()
Gtk.main()
"""


def test_a_combo_box_and_an_icon_view_give_the_texts_that_they_draw(programs, tmp_path):
    with Driver((GTK_FORM[0], "-c", SCHEMES), tmp_path) as look:
        look.do("select", "role=combobox", "Dark")
        look.do("click", 'role=option[name="s2"]')
        assert look.do("get", "value", "role=combobox").value == "Dark"
        assert look.do("get", "value", "role=listbox").value == "s2"


LONG_FORM = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

dialog, grid = Gtk.Dialog(title="Contact", default_width=400, default_height=200), Gtk.Grid()
ok = dialog.add_button("OK", 1)
ok.set_sensitive(False)
for row in range(30):
    grid.attach(Gtk.Label(label=f"Line {row}:"), 0, row, 1, 1)
    grid.attach(field := Gtk.Entry(), 1, row, 1, 1)
    field.connect("key-release-event", lambda field, _: ok.set_sensitive(bool(field.get_text())))
dialog.get_content_area().add(Gtk.ScrolledWindow(child=grid, vexpand=True))
dialog.show_all()
dialog.run()
open("saved", "w").write(field.get_text())
"""


def test_a_long_form_that_checks_its_fields_on_a_key_is_filled_at_its_end(programs, tmp_path):
    with Driver((GTK_FORM[0], "-c", LONG_FORM), tmp_path) as form:
        assert "Use `scroll`" in form.snapshot()
        form.do("scroll", direction="bottom")
        form.do("fill", "label=Line 29", "Oslo")
        form.do("click", "text=OK")
        assert (tmp_path / "saved").read_text() == "Oslo"


def test_a_field_is_not_taken_for_its_namesake_that_is_out_of_view():
    def city(index):
        return Element("textbox", near="City", path=f"group[0]/textbox[{index}]", traits=("cut-off",))

    bound = BoundTarget(Target("textbox", near="City"), Evidence(path=city(86).path))
    vetoed = [any(each.veto for each in differences(bound, city(index), load_lexicon())) for index in (86, 104)]
    assert vetoed == [False, True]

"""Real screenshots, real OCR. `bench/pixels.py` runs the same look-ups by the thousand."""

import json
from dataclasses import replace

import pytest

from bench.pixels import canvas_cases, judge
from refrain.errors import Code, RefrainError
from refrain.fallback_vision import Pixels, Screenshot, SpotKind, pixels
from refrain.vault import Secret, Vault


@pytest.fixture(scope="module")
def plain(camera):
    return camera.shot()


def refusal(function, *arguments) -> RefrainError:
    with pytest.raises(RefrainError) as caught:
        function(*arguments)
    return caught.value


def remembered(shot, name, at=pixels.spot_at) -> Pixels:
    return pixels.remember(shot.screen, at(shot.screen, *shot.boxes[name].centre))


@pytest.mark.parametrize("seed", [1, 2])  # Chinese, English
@pytest.mark.long
def test_targets_are_found_after_moves_and_changes_of_scale_and_theme(camera, seed):
    verdicts = [judge(case, []) for case in canvas_cases(camera, [seed])]
    assert [why for verdict, why in verdicts if verdict == "wrong"] == []
    assert sum(verdict == "right" for verdict, _ in verdicts) >= 0.9 * len(verdicts) > 20


def test_what_was_remembered_does_the_job_on_a_changed_screen(camera, plain):
    field = pixels.remember(plain.screen, pixels.field_by_label(plain.screen, "City"))
    delete = pixels.remember(plain.screen, pixels.by_text(plain.screen, "Delete", "Alice"))
    status = pixels.remember(plain.screen, pixels.value_by_label(plain.screen, "Status"))
    page, shot = camera.page(), camera.shot(seed=7, theme="dark", scale=1.25)
    page.mouse.click(*pixels.find(shot.screen, field).point)
    page.keyboard.type("Oslo")
    assert pixels.find(camera.again().screen, field).text == "Oslo"
    for memory in (Pixels("Submit"), replace(delete, row="Bob")):
        with page.expect_response("**/told"):
            page.mouse.click(*pixels.find(camera.again().screen, memory).point)
    assert camera.site.told == ["submit:|Oslo", "delete:Bob"]
    assert pixels.find(camera.again().screen, status).text == "Done delete:Bob"
    assert refusal(pixels.find, camera.again().screen, replace(delete, row="Bob")).code is Code.NOT_FOUND


@pytest.mark.parametrize(
    ("description", "target"),
    [
        ("Confirm", "confirm"),
        ('the "Save as" button', "saveAs"),
        ("Edit in the row of Row 13", "edit:Row 13"),
        ("Choose next to Plus plan", "choose:plus"),
    ],
)
def test_a_description_finds_its_whole_label(plain, description, target):
    assert plain.under(pixels.by_text(plain.screen, description)) == target


def test_chinese_descriptions_name_rows_and_fields(camera):
    shot = camera.shot(lang="zh")
    assert shot.under(pixels.by_text(shot.screen, "王芳那一行的删除按钮")) == "delete:王芳"
    assert shot.under(pixels.field_by_label(shot.screen, "姓名输入框")) == "name"


def test_twins_are_listed_and_never_chosen_among(plain):
    error = refusal(pixels.by_text, plain.screen, "Delete")
    assert error.code is Code.AMBIGUOUS_TARGET and "5 times" in error.message and '"Bobby"' in error.message


def test_a_missing_label_is_not_taken_for_a_longer_one(camera):
    error = refusal(pixels.by_text, camera.shot(remove=["confirm"]).screen, "Confirm")
    assert error.code is Code.NOT_FOUND and '"Confirm and continue"' in error.message


def test_values_are_read_by_label_and_by_column(plain):
    assert pixels.value_by_label(plain.screen, "Total").text == "120.00"
    assert pixels.value_by_label(plain.screen, "Amount", "Bobby").text == "60.00"
    assert "Status: Ready" in pixels.lines(plain.screen)
    assert [spot.text for spot in pixels.texts(plain.screen)][2:6] == ["Open", "Save", "Save as", "Customer"]


def test_a_replaced_text_is_looked_for_instead_of_the_patch(plain):
    assert plain.under(pixels.find(plain.screen, replace(remembered(plain, "save"), text="Cancel"))) == "cancel"


def test_large_bold_letters_are_not_taken_for_buttons(camera):
    shot = camera.shot(scale=2, seed=14, theme="dark")
    assert pixels.value_by_label(shot.screen, "Total").text == "120.00"


@pytest.mark.parametrize(("seed", "target"), [(5004, "amount:Alice"), (5018, "minus")])
def test_a_toolbar_heads_no_column_and_a_small_word_is_no_minus(camera, seed, target):
    (case,) = [case for case in canvas_cases(camera, [seed]) if case.target == target]
    assert judge(case, [])[0] == "right"


BUTTON = "<style>button{font:inherit;padding:6px 14px}td{padding:6px 20px}</style>"
ROW = "<tr><td>{0}<td><button id={0}>Remove</button>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("<button id=Ann>Publish</button>", "<p>Publish", id="a heading with its words"),
        pytest.param("<button id=Ann>Publish</button>", "<button disabled>Publish</button>", id="disabled"),
        pytest.param("<button id=Ann>+</button>", "<p>+", id="a bare sign like its icon"),
        pytest.param("<button id=Ann>Pay 100</button>", "<button>Pay 1.00</button>", id="another amount"),
        pytest.param("<table>" + ROW.format("Ann"), "<table>" + ROW.format("Anna"), id="another lone row"),
        pytest.param("<table>" + ROW.format("Ann"), "<table>" + ROW.format("Ann") * 2, id="a second row like it"),
        pytest.param(
            "<p>Drafts<p>Sent<span id=Ann style=padding:40px></span>", "<p>Drafts", id="a blank, its entry gone"
        ),
    ],
)
def test_what_only_resembles_the_target_is_refused(camera, before, after):
    memory = remembered(camera.of_html(BUTTON + before), "Ann")
    error = refusal(pixels.find, camera.of_html(BUTTON + after).screen, memory)
    assert error.code in (Code.NOT_FOUND, Code.AMBIGUOUS_TARGET)


def shape(colour, x, y, size, form="", name=""):
    place = f"position:absolute;left:{x}px;top:{y}px;width:{size[0]}px;height:{size[1]}px"
    return f'<div {name and f"id={name}"} style="{place};background:{colour};{form}"></div>'


ROUND = "border-radius:50%"


@pytest.mark.parametrize(
    ("size", "form", "heading"),
    [
        ((40, 40), "", ""),
        ((120, 40), "", "Controls"),
        ((200, 100), "", ""),
        ((20, 20), ROUND, "Controls"),
        ((40, 40), ROUND, ""),
        ((100, 100), ROUND, "Controls"),
    ],
)
@pytest.mark.one_in(3)
def test_a_filled_shape_is_known_by_its_colour_outline_and_proportions(camera, size, form, heading):
    beside = 30 + size[0]
    before = camera.of_html(heading + shape("green", 20, 44, size, form, "it") + shape("red", beside, 44, size, form))
    memory = remembered(before, "it")
    swapped = heading + shape("red", 20, 44, size, form) + shape("green", beside, 100, size, form, "it")
    for zoom in (0.8, 1.5):
        after = camera.of_html(f"<body style=zoom:{zoom}>{swapped}")
        assert after.under(pixels.find(after.screen, memory)) == "it"
    others = [
        shape("red", 20, 44, size, form),
        shape("#7c7", 240, 44, size, form),
        shape("green", 20, 200, size, "" if form else ROUND),
        shape("green", 240, 200, (size[0], 0.7 * size[1]), form),
        shape("green", 460, 44, (size[0] / 2, size[1] / 2), form) if heading else "",
    ]
    assert refusal(pixels.find, camera.of_html(heading + "".join(others)).screen, memory).code is Code.NOT_FOUND


def test_a_shaded_shape_is_no_field_and_a_field_is_no_shape(camera):
    green, red = (
        camera.of_html("Controls" + shape(f"linear-gradient({colours})", 20, 44, (120, 50), name="it"))
        for colours in ("#0a0,#060", "#e00,#900")
    )
    field = camera.of_html("Controls<br><input id=it style=margin-top:6px>")
    for shot in (green, field):
        memory = remembered(shot, "it")
        assert shot.under(pixels.find(shot.screen, memory)) == "it"
        assert refusal(pixels.find, red.screen, memory).code is Code.NOT_FOUND


def test_an_item_of_a_menu_bar_is_found_but_no_word_of_a_label(camera):
    bar = "".join(f"<span id={name} style=padding:7px>{name}</span>" for name in ("File", "Document", "Help"))
    labels = (
        "<p style=font-family:monospace>Confirm And Continue<p style=word-spacing:7px>Confirm and continue"
        "<p><button style=word-spacing:7px>Confirm And Continue</button>"
    )
    shot = camera.of_html(BUTTON + bar + labels)
    assert shot.under(pixels.by_text(shot.screen, "Help")) == "Help"
    assert shot.under(pixels.find(shot.screen, remembered(shot, "Document"))) == "Document"
    assert refusal(pixels.by_text, shot.screen, "Confirm").code is Code.NOT_FOUND


def test_a_tick_box_that_reads_as_part_of_its_label_is_not_that_label(camera):
    form = "<p><input type=checkbox {}>Paying by post<p><input type=checkbox>Gift wrapping"
    shot = camera.of_html(form.format("id=it"))
    memory = remembered(shot, "it")
    assert shot.under(pixels.find(shot.screen, memory)) == "it"
    gone = camera.of_html(form.format("style=visibility:hidden"))
    assert refusal(pixels.find, gone.screen, memory).code is Code.NOT_FOUND


def test_one_link_in_a_run_of_links_is_hit_when_their_widths_change(camera):
    run = "<p><a style={}>View the public site</a> / <a id=help>Help</a> / <a id=out>Log out</a>"
    memory = remembered(camera.of_html(run.format("")), "help")
    shifted = camera.of_html(run.format("letter-spacing:3px"))
    assert shifted.under(pixels.find(shifted.screen, memory)) == "help"
    assert shifted.under(pixels.find(shifted.screen, replace(memory, letters=""))) != "help"


def test_what_nothing_tells_from_its_twins_is_not_remembered(camera):
    shot = camera.of_html(BUTTON + "<table>" + ROW.format("Ann") * 3)
    middle = pixels.spot_at(shot.screen, shot.boxes["Ann"].centre[0], shot.boxes["Ann"].y - 30)
    assert middle.text == "Remove"
    assert refusal(pixels.remember, shot.screen, middle).code is Code.AMBIGUOUS_TARGET


def test_a_screenshot_is_stale_once_the_targets_row_is_another(camera):
    before = camera.shot(rows=["Alice", "Bob"])
    box = before.boxes["delete:Alice"]
    assert pixels.unchanged(before.screen, camera.shot(rows=["Alice", "Bob"], note="12:01").screen, box)
    camera.page().mouse.click(*before.boxes["name"].centre)  # only a caret appears
    assert pixels.unchanged(before.screen, camera.again().screen, box)
    assert not pixels.unchanged(before.screen, camera.shot(rows=["Bob", "Alice"]).screen, box)
    assert not pixels.unchanged(before.screen, camera.shot(rows=["Alice", "Bob"], scale=0.8).screen, box)


def test_a_covered_secret_is_in_no_picture_anchor_or_dump(camera, tmp_path):
    vault = Vault()
    vault.add(Secret("token", "Kl0I-tangerine-77"))
    shot = camera.of_html(
        BUTTON + "<p>Kl0I-tangerine-77 &emsp; <button id=copy>Copy</button>"
        "<p style=width:110px>Kl0I-tangerine-77<p><input id=typed value=half-shown>"
    )
    covered = pixels.cover(shot.screen, vault.holds, [shot.boxes["typed"]])
    memory = pixels.remember(covered, pixels.by_text(covered, "Copy"))
    kept = [
        memory.row,
        memory.anchors,
        pixels.dump(covered, tmp_path).read_text(),
        *pixels.lines(Screenshot(covered.png)),
    ]
    assert [text for text in kept if "tangerine" in text or "shown" in text] == []
    assert shot.under(pixels.find(shot.screen, memory)) == "copy"


def test_the_dump_holds_boxes_texts_and_scores(camera, plain, tmp_path):
    shot = camera.shot(remove=["zoomIn"])
    refusal(pixels.find, shot.screen, remembered(plain, "zoomIn"))
    record = json.loads(pixels.dump(shot.screen, tmp_path, "step").read_text(encoding="utf-8"))
    (save,) = [item for item in record["items"] if item["text"] == "Save"]
    assert shot.boxes["save"].grown(1).holds(*save["box"][:2])
    assert any("looks different (likeness" in each["verdict"] for each in record["judged"])
    assert (tmp_path / "step.png").read_bytes().startswith(b"\x89PNG")


def test_every_control_gets_one_mark(plain):
    marks = pixels.marks(plain.screen)
    assert {name: sum(box.holds(*mark.centre) for mark in marks) for name, box in plain.boxes.items()} == dict.fromkeys(
        plain.boxes, 1
    )


def test_letters_at_the_edge_of_a_selected_row_or_a_tight_field_are_read(camera):
    row = "<div id={0} style='width:140px;margin-bottom:9px;line-height:18px;{1}'>{2}</div>"
    shot = camera.of_html(
        row.format("grey", "color:white;background:#999", "Harbour 1")
        + row.format("pale", "color:white;background:#c3c3c3", "Mill 22")
        + row.format("name", "border:1px solid;font-size:13px", "中国铁路")
        + row.format("short", "border:1px solid;font-size:13px", "李芳")
    )
    assert {name: pixels.read(shot.screen, box) for name, box in shot.boxes.items()} == shot.labels
    assert shot.under(pixels.by_text(shot.screen, "Mill 22", "")) == "pale"


def test_a_point_gives_the_kind_of_thing_under_it(plain):
    kinds = {
        name: pixels.spot_at(plain.screen, *plain.boxes[name].centre).kind for name in ("save", "help", "up", "name")
    }
    assert kinds == {"save": SpotKind.BUTTON, "help": SpotKind.TEXT, "up": SpotKind.ICON, "name": SpotKind.FIELD}


@pytest.mark.parametrize(
    "damage", [{"patch": "AAAA"}, {"size": "0,nan"}, {"anchors": '[["key"]]'}, {"kind": "knob"}, {"scale": "0"}]
)
def test_a_damaged_record_is_an_invalid_flow(plain, damage):
    assert refusal(pixels.find, plain.screen, replace(remembered(plain, "up"), **damage)).code is Code.INVALID_FLOW


def test_bad_screens_and_points_get_clear_errors(camera, plain):
    assert refusal(pixels.lines, Screenshot(b"not a picture")).code is Code.INVALID_INPUT
    assert "900 by 560" in refusal(pixels.spot_at, plain.screen, 900, 10).hint
    blank = camera.of_html("").screen
    assert pixels.lines(blank) == [] and refusal(pixels.by_text, blank, "Save").code is Code.NOT_FOUND
    assert refusal(pixels.remember, blank, pixels.spot_at(blank, 0, 0)).code is Code.NOT_FOUND


def test_a_text_that_is_a_parameters_value_is_not_tied_to_its_neighbour(camera):
    camera.page().set_content('<p style="font: 20px sans-serif; word-spacing: 120px">Oslo Ingrid Delete</p>')
    screen = camera.again().screen

    def row(label, *values):
        return pixels.remember(screen, pixels.by_text(screen, label), values).row

    assert (row("Ingrid"), row("Ingrid", "Ingrid")) == ("Oslo", "")
    assert (row("Delete"), row("Delete", "Ingrid")) == ("Oslo", "Ingrid")

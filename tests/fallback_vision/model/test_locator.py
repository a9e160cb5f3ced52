"""The model's side, over HTTP. The scripted model knows where things are; what is tested is all that lies between."""

import json
import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import grounding
from refrain.errors import Code, RefrainError
from refrain.fallback_vision import Screenshot, SpotKind, pixels
from refrain.fallback_vision.chat import Chat
from refrain.fallback_vision.model import locate
from refrain.fallback_vision.model.check import is_lookalike
from refrain.fallback_vision.model.coordinates import Coordinates, sent_image_for
from refrain.fallback_vision.model.prompts import box_prompt, mark_prompt
from refrain.fallback_vision.pixels.image import decode
from refrain.lexicon import load_lexicon
from refrain.vault import Secret, Vault

NONE, NOWHERE = {"text": "", "mark": None}, {"text": "", "box": None}


@pytest.fixture(scope="module")
def shot(camera):
    return camera.shot(seed=3)


def mark(shot, name, text=None):
    marks = pixels.marks(shot.screen)
    number = 1 + max(range(len(marks)), key=lambda index: marks[index].shared_area(shot.boxes[name]))
    return {"text": shot.labels[name] if text is None else text, "mark": number}


def boxed(box, text=""):
    return {"text": text, "box": [box.x, box.y, box.right, box.bottom]}


def ask(endpoint, shot, description, name="scripted", coordinates="", **options):
    chat = Chat(endpoint.model(name, coordinates=coordinates))
    return locate(chat, shot.screen, description, **{"is_secret": None, **options})


def refusal(*arguments, **options) -> RefrainError:
    with pytest.raises(RefrainError) as caught:
        ask(*arguments, **options)
    return caught.value


def test_a_chosen_mark_becomes_a_spot_that_a_replay_finds(endpoint, camera, shot):
    endpoint.script(mark(shot, "zoomIn"))
    spot = ask(endpoint, shot, "the magnifier with a plus")
    assert (shot.under(spot), spot.kind, len(endpoint.asked)) == ("zoomIn", SpotKind.ICON, 1)
    assert "the magnifier with a plus" in endpoint.asked[0].prompt
    later = camera.shot(seed=8, theme="dark")
    assert later.under(pixels.find(later.screen, pixels.remember(shot.screen, spot))) == "zoomIn"


@pytest.mark.parametrize(
    ("description", "options", "target", "text"),
    [
        ("the blue button in the toolbar", {}, "save", None),
        ("Delete in the first row", {}, "delete:Row 18", None),
        ("the pennant", {"row": "Bob"}, "flag:Bob", None),
        ("where the town goes", {"purpose": "fill"}, "city", ""),
        ("the sum of all amounts", {"purpose": "read"}, "total", None),
        ("the line at the foot", {"purpose": "read"}, "status", None),
    ],
)
def test_an_answer_that_the_screen_bears_out_is_taken(endpoint, shot, description, options, target, text):
    endpoint.script(mark(shot, target, text))
    assert shot.under(ask(endpoint, shot, description, **options)) == target


def shrunk_as_openai(width, height):
    return min(1, 2048 / max(width, height), 768 / min(width, height), math.sqrt(1536 * 32**2 / width / height))


def shrunk_as_claude(width, height):
    return min(1, 1568 / max(width, height), math.sqrt(1568 / math.ceil(width / 28) / math.ceil(height / 28)))


def as_qwen25(width, height):
    by = min(1, math.sqrt(1280 * 28**2 / width / height))
    return round(width * by / 28) * 28 / width, round(height * by / 28) * 28 / height


@pytest.fixture(scope="module")
def dense(camera):
    return camera.shot(2, seed=5, scale=1.25)


@pytest.mark.parametrize(
    ("name", "setting", "key", "factors"),
    [
        ("gpt-4.1", "", "box", lambda *size: [shrunk_as_openai(*size)] * 2),
        ("claude-sonnet-4-5", "", "box", lambda *size: [shrunk_as_claude(*size)] * 2),
        ("Qwen/Qwen2.5-VL-7B-Instruct", "", "box", as_qwen25),
        ("qwen3-vl:8b", "", "bbox_2d", lambda width, height: (1000 / width, 1000 / height)),
        ("gemini-2.5-flash", "", "box_2d", lambda width, height: (1000 / width, 1000 / height)),
        ("house-model", "thousandths", "bbox_2d", lambda width, height: (1000 / width, 1000 / height)),
    ],
)
def test_each_providers_box_lands_on_the_target(endpoint, dense, name, setting, key, factors):
    def as_the_provider_sees_it(asked):
        image = decode(asked.png)
        drawn = np.flatnonzero((image != 128).any(axis=(0, 2)))[-1] + 1  # the rest is padding
        box = dense.boxes["flag:Bobby"].scaled(drawn / (900 * 1.25))
        across, down = factors(image.shape[1], image.shape[0])
        x1, y1, x2, y2 = (round(n) for n in (box.x * across, box.y * down, box.right * across, box.bottom * down))
        assert f'"{key}"' in asked.prompt
        return {"looks": "A flag.", "text": "", key: [y1, x1, y2, x2] if key == "box_2d" else [x1, y1, x2, y2]}

    endpoint.script(NONE, as_the_provider_sees_it)
    assert dense.under(ask(endpoint, dense, "Bobby's flag", name, setting)) == "flag:Bobby"


@given(st.integers(1, 9000), st.integers(1, 9000))
def test_no_provider_would_resize_what_is_sent(width, height):
    sheet = sent_image_for(width, height, 1)
    size = sheet.width, sheet.height
    assert (shrunk_as_openai(*size), shrunk_as_claude(*size), *as_qwen25(*size)) == (1, 1, 1, 1)
    assert 0 <= sheet.width - round(width * sheet.scale) <= 28 and 0 <= sheet.height - round(height * sheet.scale) <= 28


@pytest.mark.parametrize(
    ("description", "options", "chosen", "text", "why"),
    [
        ("Confirm", {}, "proceed", "Confirm", 'but saw "Confirm" there'),
        ("Confirm", {}, "proceed", None, "not the label asked for"),
        ("Save as", {}, "save", None, "not the label asked for"),
        ("Parcel", {}, "close", None, 'another control says "Parcel"'),
        ("the export button", {}, "up", "Export", 'but saw "Export" there'),
        ("the cross", {}, "parcel", "", "but saw no text there"),
        ("Delete in the row of Bob", {}, "delete:Bobby", None, 'not in the row of "Bob"'),
        ("the pennant", {"row": "Row 13"}, "flag:Row 18", None, 'not in the row of "Row 13"'),
        ("the box for remarks", {"purpose": "fill"}, "submit", None, "not a field"),
    ],
)
def test_an_answer_that_the_screen_contradicts_is_refused(endpoint, shot, description, options, chosen, text, why):
    answer = mark(shot, chosen, text)
    endpoint.script(answer, boxed(shot.boxes[chosen], answer["text"]))
    error = refusal(endpoint, shot, description, **options)
    assert (error.code, len(endpoint.asked)) == (Code.NOT_FOUND, 2)
    assert error.message.count(why) == 1


@pytest.mark.parametrize(
    ("box", "why"),
    [
        ([880, 500, 990, 540], "not inside the window"),
        ([-60, 50, 110, 80], "not inside the window"),
        ([700, 480, 760, 510], "nothing is drawn"),
        ([390, 45, 650, 85], "several things"),
        (None, "does not see it"),
    ],
)
def test_a_box_that_singles_nothing_out_is_refused(endpoint, shot, box, why):
    endpoint.script(NONE, {"text": "", "box": box})
    assert why in refusal(endpoint, shot, "the star").message


def test_a_refused_mark_leaves_the_box_its_turn(endpoint, shot):
    box = shot.boxes["confirm"]
    endpoint.script(
        mark(shot, "proceed"), {"text": "Confirm", "box": [box.x + 9, box.y - 8, box.right + 9, box.bottom]}
    )
    assert shot.under(ask(endpoint, shot, "Confirm")) == "confirm"
    assert endpoint.asked[0].png != endpoint.asked[1].png


def test_an_unreadable_answer_is_asked_for_again_with_its_fault(endpoint, shot):
    number = mark(shot, "plus")["mark"]
    wrapped = f'<think>{{"mark": 1}}</think>It is:\n```json\n[{{"text": "+", "mark": "{number}"}}]\n```'
    endpoint.script("The plus is at the top.", {"text": "", "mark": 999}, wrapped)
    assert shot.under(ask(endpoint, shot, "the plus")) == "plus"
    assert "no JSON object" in endpoint.asked[1].prompt and "not a whole number" in endpoint.asked[2].prompt


def test_asking_again_ends(endpoint, shot):
    endpoint.script(*['{"text": "Sa'] * 9)
    error = refusal(endpoint, shot, "the plus")
    assert (error.code, len(endpoint.asked)) == (Code.MODEL_FAILED, 3)


JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=6)


@given(JSON | st.lists(st.integers() | st.floats(), min_size=4, max_size=4), JSON, st.text())
def test_any_reply_is_read_soundly_or_faulted(where, text, prose):
    reply, sheet = prose + json.dumps({"text": text, "mark": where, "box": where}), sent_image_for(900, 560, 1)
    for question, is_sound in [
        (mark_prompt("it", 9), lambda number: number in range(1, 10)),
        (
            box_prompt("it", sheet, Coordinates.PIXELS),
            lambda corners: all(map(math.isfinite, astuple(sheet.box(corners, Coordinates.PIXELS)))),
        ),
    ]:
        try:
            place, seen = question.read(reply)
        except ValueError as fault:
            assert "JSON" in str(fault) or " is " in str(fault)
        else:
            assert isinstance(seen, str) and (place is None or is_sound(place))


def test_a_secret_reaches_the_model_in_neither_picture_nor_words(endpoint, camera):
    vault = Vault()
    vault.add(Secret("token", "Tr0ub4dor-x91"))
    shot = camera.shot(note="Key Tr0ub4dor-x91")
    assert "ub4dor" in " ".join(pixels.lines(shot.screen))
    endpoint.script(NONE, NOWHERE)
    refusal(endpoint, shot, "the star", is_secret=vault.holds)
    for asked in endpoint.asked:
        read = " ".join(pixels.lines(Screenshot(asked.png)))
        assert "Dispatch" in read and "ub4dor" not in read
    assert refusal(endpoint, shot, "beside Tr0ub4dor-x91", is_secret=vault.holds).code is Code.INVALID_INPUT
    assert len(endpoint.asked) == 2


def test_a_bad_call_sends_nothing(endpoint, shot):
    assert "thousandths" in refusal(endpoint, shot, "Save", coordinates="thousands").hint
    assert refusal(endpoint, shot, " ").code is Code.INVALID_INPUT
    assert endpoint.asked == []


@pytest.mark.parametrize(
    ("description", "label", "refused"),
    [
        ("the Confirm button at the bottom", "Confirm and continue", True),
        ("the Confirm button at the bottom", "Confirm", False),
        ("Confirm and continue", "Confirm", True),
        ("Don't save", "Save", True),
        ("Delete all", "Delete", True),
        ("Enable", "Disable", True),
        ("Confirm", "Cancel", True),
        ("Row 18", "Row 13", True),
        ("确认", "确认并继续", True),
        ("确认并继续", "确认", True),
        ("底部的确认按钮", "确认", False),
        ("the blue Save button", "Save", False),
        ("Log in", "Sign in", False),
        ("Save", "保存", False),
        ("the button that keeps my work", "Save", False),
        ("the button that sends the form", "Submit", False),
        ("the link for getting support", "Help", False),
    ],
)
def test_a_label_that_is_only_like_the_description_is_told_apart(description, label, refused):
    assert is_lookalike(label, description, load_lexicon().meanings) is refused


def test_the_grounding_bench_tells_right_from_refused_wrong_and_failed(endpoint, camera):
    shot, target, description = next(grounding.look_ups(camera, 1, seed=1))
    other = "minus"  # never a target there
    endpoint.script(mark(shot, target), NONE, NOWHERE, mark(shot, other))
    chat = Chat(endpoint.model())
    verdicts = [grounding.judge(chat, shot, target, description)[0] for _ in range(4)]
    assert verdicts == ["right", "refused", "wrong", "failed"]

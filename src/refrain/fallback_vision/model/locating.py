"""From a description to a checked spot: by numbered marks first, then by a box."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence

import cv2

from refrain.errors import Code, RefrainError
from refrain.fallback_vision import pixels
from refrain.fallback_vision.chat import Chat, Message
from refrain.fallback_vision.data import Box, Screen, Spot
from refrain.fallback_vision.model.checking import Doubt, Purpose, Search
from refrain.fallback_vision.model.coordinates import Sheet, coordinates_of, sheet_for
from refrain.fallback_vision.model.questions import Place, Question, which_box, which_mark
from refrain.fallback_vision.pixels.drawing import tagged
from refrain.fallback_vision.pixels.image import encode, image_of, resized
from refrain.fallback_vision.pixels.layout import layout_of
from refrain.fallback_vision.wording import senses

_TRIES = 3  # for one question, while its answers cannot be read
_MOST_MARKS = 250  # more tags than this hide the screen
_PURPOSES = {"click": "", "fill": " (the input box to type in, not its label)", "read": " (the value, not its label)"}


def locate(
    chat: Chat,
    screen: Screen,
    description: str,
    *,
    is_secret: Callable[[str], bool] | None,
    row: str = "",
    purpose: Purpose = "click",
    extra: Sequence[Box] = (),
) -> Spot:
    """Raises NOT_FOUND unless the screen bears an answer out. `extra` are boxes to mark besides those that show.

    `is_secret` is None only where there are no secrets, which saves reading the whole screen.
    """
    senses(description)  # refuses an empty one before anything is sent
    if is_secret and (is_secret(description) or is_secret(row)):
        message = "The description holds a secret, which no model is sent."
        raise RefrainError(Code.INVALID_INPUT, message, "Describe the target in other words, or give its point.")
    coordinates, covered = coordinates_of(chat.model), pixels.cover(screen, is_secret) if is_secret else screen
    search = Search(covered, description, row, purpose)
    height, width = image_of(covered).shape[:2]
    sheet, marks = sheet_for(width, height, covered.scale), pixels.marks(covered, extra)
    target = description + (f', in the row of "{row}"' if row else "") + _PURPOSES[purpose]
    doubts = []

    def accepted(box: Box, text: str) -> Spot | None:
        try:
            spot, verdict = search.confirmed(box, text), "The model chose it."
        except Doubt as doubt:
            spot, verdict = None, f"The model chose {chat.quoted(str(doubt))}."
            doubts.append(verdict)
        layout_of(covered).notes.append((box, verdict))
        return spot

    if 0 < len(marks) <= _MOST_MARKS:
        number, text = _answer(chat, which_mark(target, len(marks)), _picture(covered, sheet, marks))
        if number and (spot := accepted(marks[number - 1], text)):
            return spot
    corners, text = _answer(chat, which_box(target, sheet, coordinates), _picture(covered, sheet))
    if corners and (spot := accepted(sheet.box(corners, coordinates), text)):
        return spot
    why = " ".join(dict.fromkeys(doubts)) or "The model does not see it."
    hint = "Take a screenshot; then give the target's exact label, or its point."
    raise RefrainError(Code.NOT_FOUND, f'"{description}" was not found. {why}', hint)


def _answer(chat: Chat, question: Question[Place], picture: str) -> tuple[Place | None, str]:
    image = {"type": "image_url", "image_url": {"url": picture, "detail": "high"}}
    messages: list[Message] = [{"role": "user", "content": [image, {"type": "text", "text": question.prompt}]}]
    for _ in range(_TRIES):
        said = chat.ask(messages, schema=question.schema).text
        try:
            return question.read(said)
        except ValueError as error:
            fault = str(error)
        messages += [
            {"role": "assistant", "content": said or "(nothing)"},
            {"role": "user", "content": f"That cannot be used: {fault}. Answer again, with the JSON object alone."},
        ]
    raise RefrainError(
        Code.MODEL_FAILED,
        f'The model "{chat.model.name}" gave no usable answer in {_TRIES} tries: {fault}. It said: {chat.quoted(said)}',
        "Use a model that reads images and writes JSON, or give the target's point.",
    )


def _picture(screen: Screen, sheet: Sheet, marks: Sequence[Box] = ()) -> str:
    image = resized(image_of(screen), sheet.scale / screen.scale)
    below, beside = sheet.height - image.shape[0], sheet.width - image.shape[1]
    image = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=(128, 128, 128))
    # Tags are drawn last, so that they stay legible however far the screenshot shrank.
    image = tagged(image, [(str(number), box.scaled(sheet.scale)) for number, box in enumerate(marks, 1)], 1.1)
    return "data:image/png;base64," + base64.b64encode(encode(image)).decode()

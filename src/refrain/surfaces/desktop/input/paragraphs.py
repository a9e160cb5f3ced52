"""Types into an office document so that the text stays as it is given. AutoCorrect would change what came by keys."""

from __future__ import annotations

import asyncio

from refrain.errors import Code, RefrainError
from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.input.controls import check_typable
from refrain.surfaces.desktop.input.devices import Devices
from refrain.surfaces.desktop.node import State, Window
from refrain.surfaces.desktop.sheet.shortcuts import press_shortcut
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.protocol import NotActionable

_STAND_IN = "0"  # a key that sets off neither a correction nor a completion
_WAYS_OUT = 3  # in a table, Control+End goes to the cell's end, then the table's, then the document's


async def paragraph_with_caret(app: App) -> Widget | None:
    """Asks for the caret, since the paragraph of a shape goes on saying that it has the focus."""
    tree, documents = app.latest, app.desktop.documents
    for each in tree.widgets:
        is_focused = each.top is tree.front and each.node.states >= {State.PARAGRAPH, State.EDITABLE, State.FOCUSED}
        if is_focused and documents and await documents.has_caret(each.node):
            return each
    return None


def shape_of(widget: Widget) -> Widget | None:
    """Returns the shape with text, such as a slide's title, that the widget is or is in."""
    return next((each for each in (widget, *widget.ancestors()) if State.SHAPE in each.node.states), None)


async def type_into_shape(app: App, devices: Devices, shape: Widget, text: str, *, clear: bool) -> str:
    """Returns all that it then holds. F2 opens it for editing, since its text is not where it says."""
    check_typable(text, lines=True)
    assert shape.parent
    window = await devices.focus(shape.within({"document"}) or shape.parent)
    for _ in range(2):  # out of another shape's text, and then off that shape
        await press_shortcut(app, window, "Escape")
    if not await app.access.choose(shape.parent.node, [shape.node]):
        raise NotActionable("it cannot be selected", final=True)
    await devices.commit()
    await press_shortcut(app, window, "F2")
    if not _is_in(await _await_caret(app), shape):
        raise NotActionable("another shape opened for editing")
    wanted = text if clear else (await devices.refresh(shape)).node.value + text
    await press_shortcut(app, window, "Control+a" if clear else "Control+End")
    await type_at_caret(app, window, text)
    held = (await devices.refresh(shape)).node.value
    await app.screen.press(window, "Escape")
    if squeeze(held.replace("•", "")) != squeeze(wanted.replace("•", "")):  # bullets are read with the text
        raise RefrainError(Code.EXPECTATION_FAILED, "The shape does not hold the text.", "Look at it.")
    return held


def _is_in(paragraph: Widget, shape: Widget) -> bool:
    return any(each.node.key == shape.node.key for each in paragraph.ancestors())


async def type_into_document(app: App, devices: Devices, document: Widget, text: str, *, clear: bool) -> None:
    """Adds the text at the end, or with `clear` puts it in place of all that is there."""
    check_typable(text, lines=True)
    if State.EDITABLE not in document.node.states:
        raise NotActionable("it is read-only", final=True)
    window = await devices.focus(document)
    await devices.commit()
    for _ in range(_WAYS_OUT):
        await app.screen.press(window, "Control+End")
    if clear:
        await app.screen.press(window, "Control+a")
        await app.screen.press(window, "Backspace")
    await type_at_caret(app, window, text)


async def add_to_paragraph(app: App, devices: Devices, paragraph: Widget, text: str) -> None:
    check_typable(text, lines=False)
    window = await devices.focus(paragraph)
    if not await app.access.append(paragraph.node, ""):
        raise NotActionable("the caret does not go to its end")
    await devices.commit()
    await type_at_caret(app, window, text)


async def type_at_caret(app: App, window: Window, text: str) -> None:
    """Makes the paragraphs first, since Enter too would correct the words before it, and then fills each."""
    lines = text.split("\n")
    for _ in lines[1:]:
        await app.screen.press(window, "Enter")
    for _ in lines[1:]:
        await app.screen.press(window, "ArrowLeft")
    for number, line in enumerate(lines):
        if number:
            await app.screen.press(window, "ArrowRight")
        if line:
            await _type_line(app, window, line)


async def _type_line(app: App, window: Window, line: str) -> None:
    """One real key replaces the selection and takes up a format that was just chosen. The line then replaces it."""
    assert app.desktop.documents
    await app.screen.type(window, _STAND_IN)
    paragraph = await _await_caret(app)
    if not await app.desktop.documents.replace_typed(paragraph.node, _STAND_IN, line):
        raise RefrainError(Code.EXPECTATION_FAILED, "The document did not take the text.", "Look at it.")


async def _await_caret(app: App) -> Widget:
    while True:
        if (await app.read_tree()).modal:
            raise NotActionable("a dialog came up, as it does for protected text")
        if paragraph := await paragraph_with_caret(app):
            return paragraph
        await asyncio.sleep(0.02)

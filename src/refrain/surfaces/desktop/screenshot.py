"""Takes a picture of the application's front window, with other applications and secrets blacked out."""

from __future__ import annotations

import io
from collections.abc import Iterator

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.node import Rect, State
from refrain.surfaces.desktop.tree import Tree
from refrain.vault import Vault


async def front_window_png(app: App, vault: Vault) -> bytes:
    """Needs nothing of an application that does not answer: the window system has its windows and their pixels."""
    answers = not app.latest.front or await app.answers()
    tree = await _look(app, answers=answers)
    if not (tree.front and (window := tree.front.window)):
        raise RefrainError(Code.NOT_ACTIONABLE, f"{app.program.name} shows no window.", "Open it again.")
    async with app.time_limit():
        if not tree.popups and any(each.box & window.box for each in tree.stack[: tree.stack.index(window)]):
            await app.screen.activate(window)
            if answers:
                await app.screen.drain(window)
            tree = await _look(app, answers=answers)
        frame = tree.frame
        shown = await app.screen.picture(frame)
    picture = shown.copy()
    picture.paste("black", (0, 0, frame.width, frame.height))
    for each in reversed(tree.stack):  # nothing of another application gets into it
        if part := each.box & frame:
            corners = _corners(part, frame)
            picture.paste(shown.crop(corners) if each in tree.own else "black", corners)
    for box in _secret_boxes(app.latest, vault, is_current=answers):
        if part := box & frame:
            picture.paste("black", _corners(part, frame))
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()


async def _look(app: App, *, answers: bool) -> Tree:
    if answers:
        return await app.read_tree()
    app.check_alive()
    async with app.time_limit():
        return Tree((), await app.screen.windows(), app.program.owns)


def _secret_boxes(tree: Tree, vault: Vault, *, is_current: bool) -> Iterator[Rect]:
    """In a tree that is out of date, any field may have been given a secret since."""
    for widget in tree.by_key.values():
        node = widget.node
        may_hold_one = not is_current and vault.has_secrets and State.EDITABLE in node.states
        if widget.parent and (may_hold_one or vault.holds(node.name) or vault.holds(node.value)):
            yield widget.visible_box


def _corners(box: Rect, frame: Rect) -> tuple[int, int, int, int]:
    return box.x - frame.x, box.y - frame.y, box.right - frame.x, box.bottom - frame.y

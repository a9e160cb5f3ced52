"""Opens the branches of a tree in search of an item."""

from __future__ import annotations

from refrain.acting.locate.clearing import clear_the_way
from refrain.acting.locate.find import Finder
from refrain.errors import Code, RefrainError
from refrain.surfaces.protocol import Gesture, Selector

_MOST_BRANCHES = 200
_OPENING = 2.0  # seconds for a branch to load its items
_SHUT = Selector("", css="[role=treeitem][aria-expanded=false]")


async def open_all(finder: Finder) -> bool:
    """Says whether there were any. It opens all, since any of them could hold a second item of the same name.

    The right arrow key only ever opens a branch, where a click may select it, or shut it again.
    """
    surface, tried = finder.surface, set[str]()
    if surface.url.startswith("app:"):
        return False
    while len(tried) < _MOST_BRANCHES:
        shut = [each for each in (await surface.look_up(_SHUT, "get")).elements if "hidden" not in each.traits]
        if not (branch := next((each for each in shut if each.path not in tried), None)):
            return bool(tried)
        tried.add(branch.path)
        await clear_the_way(surface, finder.gate, Gesture("press", branch, ("ArrowRight",)), "to open a tree", _OPENING)
    message = f"The item is not in the open branches of the tree, which has over {_MOST_BRANCHES} that are shut."
    raise RefrainError(Code.NOT_FOUND, message, "Add the steps that open its parents.")

"""Blacks secrets out of a screenshot."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from refrain.fallback_vision.data import Box, Screenshot
from refrain.fallback_vision.pixels.image import cut, encode, image_of
from refrain.fallback_vision.pixels.layout import Item, Layout, layout_of

_CONFUSED = ("lI1|", "O0o", "S5", "_ ")
_SPELLINGS = 300  # tried for one text, those with the fewest changes first


def cover(screen: Screenshot, is_secret: Callable[[str], bool], boxes: Sequence[Box] = ()) -> Screenshot:
    """Returns a screenshot on which every phrase that holds a secret is black, and reads as nothing.

    OCR can misread a secret, or see only its end. So all text in `boxes`, where one was typed, is blacked out too.
    """
    layout = layout_of(screen)

    def holds_secret(items: Sequence[Item]) -> bool:
        return any(map(is_secret, _spellings(" ".join(map(layout.text, items)))))

    hidden = {
        item for item in layout.items if any(box.holds(*item.ink.centre) for box in boxes) or holds_secret([item])
    }
    for run in _runs(layout):  # a secret may be wrapped, or set with wide gaps
        if not hidden.intersection(run) and holds_secret(run):
            hidden.update(run)
    if not hidden:
        return screen
    image, texts = image_of(screen).copy(), dict(layout.texts)
    for item in hidden:
        cut(image, item.ink.grown(2).scaled(screen.scale))[:] = 0
        texts.update(dict.fromkeys(item.parts, ""))
    covered = Screenshot(encode(image), screen.scale)
    # The layout stays, or a black bar would count as a frame, and rows would differ from those that a replay sees.
    covered.cache.update(image=image, layout=replace(layout, screen=covered, texts=texts, notes=[]))
    return covered


def _runs(layout: Layout) -> Iterator[list[Item]]:
    def after(item: Item) -> list[Item]:
        ink = item.ink
        near = [other for other in layout.items if other is not item and other.ink.gap_to(ink) < 3 * ink.height]
        beside = [other for other in near if other.ink.level_with(ink) and other.ink.x > ink.x]
        return (
            beside[:1]
            + [other for other in near if other.ink.y >= ink.bottom - 1 and other.ink.shared_width(ink) > 0][:1]
        )

    following = {item: after(item) for item in layout.items}
    runs = [[item] for item in layout.items]
    for _ in range(2):
        runs = [[*run, other] for run in runs for other in following[run[-1]]]
        yield from runs


def _spellings(text: str) -> Iterator[str]:
    """Yields the text as read, and as it may have been before OCR mistook a letter or two for their lookalikes."""
    yield text
    yield text.replace(" ", "")
    swaps = [
        (at, other) for at, c in enumerate(text) for alike in _CONFUSED if c in alike for other in alike if other != c
    ]
    changes = itertools.chain(itertools.combinations(swaps, 1), itertools.combinations(swaps, 2))
    for change in itertools.islice(changes, _SPELLINGS):
        letters = list(text)
        for at, other in change:
            letters[at] = other
        yield "".join(letters)

"""Checks a model's answer against what OCR reads on the screenshot."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

from refrain.errors import RefrainError
from refrain.fallback_vision import pixels
from refrain.fallback_vision.data import Box, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import candidates
from refrain.fallback_vision.pixels.image import window_of
from refrain.fallback_vision.pixels.layout import layout_of
from refrain.fallback_vision.pixels.neighbours import is_in_row
from refrain.fallback_vision.wording import NOUNS, agrees, is_word, parse_description
from refrain.lexicon import load_lexicon
from refrain.lexicon.meaning import Meanings, Relation
from refrain.lexicon.text import CJK, fold

Purpose = Literal["click", "fill", "read"]

_SPILL = 4  # units by which a box may cross the window's edge
_ROOMY = 12  # a box so many times the size of the thing in its middle does not single that out
# "The last row" and "next to the star icon" give no text that the row could be checked for.
_NO_KEY = re.compile(
    rf"(the )?(first|second|third|fourth|fifth|last|top|bottom|selected|highlighted|\d+(st|nd|rd|th)|.* (?:{NOUNS}))"
    r"|第[一二三四五六七八九十]*|最[后上下]面?一?",
    re.IGNORECASE,
)
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+)?")
_LONGEST_LABEL = 4  # words
_STOP_WORDS = {"the", "a", "an", "and", "or", "of", "to", "in", "on", "at", "for", "with", "is", "that", "的", "并"}
# What may stand next to a label in a description without being more of that label.
_BEFORE = re.compile(
    r"(^|[\"“'「(,]|的|色|点击|\b(the|a|an|click|press|says|saying|labell?ed|named|called|first|second|third|last|top"
    r"|bottom|left|right|upper|lower|big|large|small|main|primary|red|green|blue|gr[ae]y|orange|yellow|black|white))"
    r" ?$"
)
_AFTER = re.compile(
    rf" ?($|[\"”'」(),.，。]|按钮|链接|图标|输入框|文本框|菜单|({NOUNS}|tile|card|heading|text|at|near"
    r"|next to|beside|under|below|above|(in|on|of|to) the|(in|on|for) row)\b)"
)


class AnswerRejected(Exception):
    """Says why an answer is not acted on, as the end of a sentence that begins "The model chose"."""


@dataclass(frozen=True)
class AnswerChecker:
    screen: Screenshot
    description: str
    row: str
    purpose: Purpose

    def confirm(self, box: Box, claimed: str) -> Spot:
        """Returns the spot in the box, where the model says that it saw `claimed`. Raises AnswerRejected."""
        spot = self._spot_in(box)
        layout = layout_of(self.screen)
        shown = spot.text if spot.kind is not SpotKind.VALUE else pixels.read(self.screen, spot.core)
        what = f'"{spot.name or shown}" at {spot.box}' if spot.name or shown else f"the {spot.kind} at {spot.box}"
        if not any(_is_the_same(text, claimed) for text in {shown, spot.text, spot.label or shown}):
            seen = f'"{claimed}"' if claimed else "no text"
            raise AnswerRejected(f"{what}, but saw {seen} there")
        if is_word(spot.name) and is_lookalike(spot.name, self.description, load_lexicon().meanings):
            raise AnswerRejected(f"{what}, which is not the label asked for")
        queries = parse_description(self.description, self.row)
        if self.purpose == "click" and not any(agrees(spot.name, query.label) for query in queries):
            exact = [each for query in queries for each in candidates.labels(layout, query.label)]
            if any(each.kind is SpotKind.BUTTON for each in exact):
                raise AnswerRejected(f'{what}, although another control says "{exact[0].text}"')
        row = "" if agrees(spot.name, queries[0].label) and not self.row else queries[-1].row
        if not row or (not self.row and _NO_KEY.fullmatch(row)):
            return spot
        twins = [each for each in candidates.labels(layout, spot.text) if each.box != spot.box] if spot.text else []
        if not is_in_row(layout, spot, row, twins):
            raise AnswerRejected(f'{what}, which is not in the row of "{row}"')
        return replace(spot, row=row)

    def _spot_in(self, box: Box) -> Spot:
        window = window_of(self.screen)
        if window.grown(_SPILL).shared_area(box) < 0.999 * box.area or not window.grown(-0.5).holds(*box.centre):
            raise AnswerRejected("a box that is not inside the window")
        # Boxes are rough, and the middle of one may miss the only thing in it.
        inside = layout_of(self.screen).within(box)
        point = inside[0].ink.centre if len(inside) == 1 and self.purpose != "fill" else box.centre
        at = {"click": pixels.spot_at, "fill": pixels.field_at, "read": pixels.value_at}[self.purpose]
        try:
            spot = at(self.screen, *point)
        except RefrainError:
            raise AnswerRejected(f"{box}, where there is no text") from None
        if spot.kind is SpotKind.PLACE:
            raise AnswerRejected(f"{box}, where nothing is drawn")
        if len(inside) > 1 and (box.area > _ROOMY * spot.box.area or sum(item.framed for item in inside) > 1):
            raise AnswerRejected(f"a box at {box} that holds several things")
        if self.purpose == "fill" and spot.kind in (SpotKind.BUTTON, SpotKind.ICON, SpotKind.SHAPE):
            raise AnswerRejected(f"the {spot.kind} at {spot.box}, which is not a field")
        return spot


def _is_the_same(read: str, claimed: str) -> bool:
    """Compares two readings of one spot. A sign such as + counts as no text in both."""
    return agrees(read, claimed) or not (is_word(read) or is_word(claimed))


def is_lookalike(label: str, description: str, meanings: Meanings) -> bool:
    """Says whether a label only resembles the one that a description gives.

    A model is asked when no label matches, which is just when the nearest one tempts it. It may choose "Save" for "the
    button that stores the draft". It may not choose "Confirm and continue" for "Confirm", nor "Save" for "Save as".
    """
    queries = parse_description(description)
    if any(agrees(label, query.label) for query in queries):
        return False
    asked = queries[-1].label  # without its row, whose words are another thing's
    words, said = _WORD.findall(fold(label)), fold(asked)
    whole = r"\W*".join(map(re.escape, words))
    places = list(re.finditer(rf"(?<![^\W{CJK}]){whole}(?![^\W{CJK}])", said))
    if places:
        return not any(_BEFORE.search(said[: each.start()]) and _AFTER.match(said, each.end()) for each in places)
    relation = meanings.compare(asked, label)
    # A sentence about what a control does may well use another verb than its label.
    other = relation is Relation.OPPOSITE or (relation.is_a_veto and len(_WORD.findall(said)) <= _LONGEST_LABEL)
    return other or bool(_key_words(label) & _key_words(asked))


def _key_words(text: str) -> set[str]:
    """Returns the words that carry meaning. For Chinese these are pairs of characters, as unrelated words share one."""
    text = fold(text)
    pairs = re.findall(f"(?=([{CJK}]{{2}}))", text)
    return {word for word in _WORD.findall(text) if not re.match(f"[{CJK}]", word)}.union(pairs) - _STOP_WORDS

"""Whether a label is only *like* the one that a description gives.

A model is asked when no label matches, which is just when it is tempted by the nearest one. It may take "the button
that stores the draft" to "Save". It may not take "Confirm" to "Confirm and continue", nor "Save as" to "Save".
"""

from __future__ import annotations

import re

from refrain.fallback_vision.wording import NOUNS, agrees, senses
from refrain.lexicon.meaning import Meanings, Relation
from refrain.lexicon.text import CJK, fold

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+)?")
_LONGEST_LABEL = 4  # words
_SLIGHT = {"the", "a", "an", "and", "or", "of", "to", "in", "on", "at", "for", "with", "is", "that", "的", "并"}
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


def is_lookalike(label: str, description: str, meanings: Meanings) -> bool:
    readings = senses(description)
    if any(agrees(label, reading.label) for reading in readings):
        return False
    asked = readings[-1].label  # without its row, whose words are another thing's
    words, said = _WORD.findall(fold(label)), fold(asked)
    whole = r"\W*".join(map(re.escape, words))
    places = list(re.finditer(rf"(?<![^\W{CJK}]){whole}(?![^\W{CJK}])", said))
    if places:
        return not any(_BEFORE.search(said[: each.start()]) and _AFTER.match(said, each.end()) for each in places)
    relation = meanings.compare(asked, label)
    # A sentence about what a control does may well use another verb than its label.
    other = relation is Relation.OPPOSITE or (relation.is_a_veto and len(_WORD.findall(said)) <= _LONGEST_LABEL)
    return other or bool(_telling(label) & _telling(asked))


def _telling(text: str) -> set[str]:
    """Its words; of Chinese, each pair of characters, since one alone is shared by unrelated words."""
    text = fold(text)
    pairs = re.findall(f"(?=([{CJK}]{{2}}))", text)
    return {word for word in _WORD.findall(text) if not re.match(f"[{CJK}]", word)}.union(pairs) - _SLIGHT

"""Tells a recorded row from a namesake's: one that has the same name, and stands for someone else."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from refrain.lexicon import Lexicon
from refrain.lexicon.text import CJK, fold, phrases, same_label
from refrain.targeting.element import Cell, Element
from refrain.targeting.exact import key_cells
from refrain.targeting.rows import lasting_cells

_MOST_DETAILS = 6
_LONGEST_DETAIL = 5  # words; a longer text is a note or a message, which changes
_BETWEEN_DETAILS = re.compile(r" [-–—·|•/] |[,;] |[，、]")
_EMAIL = re.compile(r"\S+@\S+\.\w+")


def telling_details(key: str, element: Element, lexicon: Lexicon, changes: Callable[[str], bool]) -> list[str]:
    """Gives what says which of several records of one name the row is, as "Team: Sales". `key` names the row.

    An id or an email address is enough. Next best are columns such as the department. Other texts may be a state in
    words that the lexicon does not know, so they count only beside a person's or a firm's name.
    """
    keys = key_cells(key, element)
    if len(keys) != 1 or _is_an_id(keys[0], lexicon) or re.search(r"\d{3}", key):
        return []
    details = _details(key, element, lexicon, changes)
    ids = [cell for cell in details if _is_an_id(cell, lexicon)]
    telling = [cell for cell in details if _tells(cell, lexicon)]
    words = [cell for cell in details if _looks_like_a_name(key) and not re.search(r"\d", cell.text)]
    texts = (f"{cell.column}: {cell.text}" if cell.column else cell.text for cell in ids or telling or words)
    return list(dict.fromkeys(texts))[:_MOST_DETAILS]


def namesake_detail(key: str, recorded: Sequence[str], element: Element, lexicon: Lexicon) -> str:
    """Gives what the row shows in place of a recorded detail; "" if nothing says that it is another record.

    A detail that is no longer shown at all, as when its column was dropped, says nothing.
    """
    shown = fold(" | ".join(cell.text for cell in element.cells))
    before = [_labelled(text) for text in recorded]
    known = phrases(cell.text for cell in before)
    new = [cell for cell in _details(key, element, lexicon) if not known.search(fold(cell.text))]
    for old in (cell for cell in before if not phrases([cell.text]).search(shown)):
        under_it = [cell for cell in element.cells if _tells(old, lexicon) and same_label(cell.column, old.column)]
        if rivals := under_it or [cell for cell in new if _may_replace(cell, old, lexicon)]:
            return rivals[0].text
    return ""


def _may_replace(new: Cell, old: Cell, lexicon: Lexicon) -> bool:
    if _EMAIL.fullmatch(old.text):
        return bool(_EMAIL.fullmatch(new.text))
    if old.column and new.column:
        return same_label(old.column, new.column) or (_tells(old, lexicon) and _tells(new, lexicon))
    return bool(re.search(r"\d", old.text)) == bool(re.search(r"\d", new.text))


def _tells(cell: Cell, lexicon: Lexicon) -> bool:
    """Says whether its column is one that tells namesakes apart, as "Job" is and "Job status" is not."""
    if not cell.column or any(lexicon.find(kind, cell.column) for kind in ("state_columns", "changing_columns")):
        return False
    return _is_an_id(cell, lexicon) or bool(lexicon.find("namesake_columns", cell.column))


def _details(
    key: str, element: Element, lexicon: Lexicon, changes: Callable[[str], bool] = lambda _: False
) -> list[Cell]:
    """Gives the row's lasting texts other than its key. A card's line, such as "Sales · Oslo", is taken apart."""
    if element.row_kind not in ("table", "list"):
        return []
    badges = [cell.text for cell in element.cells if cell.badge and not lexicon.find("namesake_columns", cell.column)]
    parts = [
        part
        for cell in element.cells
        if not (cell.own or cell.editable or same_label(key, cell.text) or any(badge in cell.text for badge in badges))
        for part in ([cell] if cell.column else _parts(cell))
    ]
    lasting = lasting_cells(replace(element, cells=tuple(parts)), lexicon, changes)
    # A date of birth lasts, although it is a date.
    kept = [cell for cell in parts if cell in lasting or (_tells(cell, lexicon) and not changes(cell.text))]
    return [cell for cell in kept if not (same_label(cell.text, key) or _is_passing(cell, lexicon))]


def _parts(cell: Cell) -> list[Cell]:
    return [_labelled(text) for text in _BETWEEN_DETAILS.split(cell.text) if text and not text.endswith(":")]


def _labelled(text: str) -> Cell:
    """In "Team: Sales", the label serves as the column."""
    *label, value = re.split(r": |：", text, maxsplit=1)
    return Cell(value, "".join(label))


def _is_passing(cell: Cell, lexicon: Lexicon) -> bool:
    """Says whether a text may well change while its record stays the same."""
    if lexicon.is_exactly("states", cell.text) or not re.search(r"\w", cell.text):
        return True
    if _tells(cell, lexicon) or _EMAIL.fullmatch(cell.text):
        return False
    is_a_state = lexicon.find("changing_columns", cell.column) or lexicon.find("states", cell.text)
    return bool(is_a_state) or len(cell.text.split()) > _LONGEST_DETAIL


def _is_an_id(cell: Cell, lexicon: Lexicon) -> bool:
    return lexicon.is_exactly("id_columns", cell.column) or bool(_EMAIL.fullmatch(cell.text))


def _looks_like_a_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text)
    is_capitalised = 2 <= len(words) <= 5 and words[0][0].isupper() and words[-1][0].isupper()
    return is_capitalised or bool(re.fullmatch(f"[{CJK}]{{2,5}}", fold(text)))

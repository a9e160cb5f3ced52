"""Vetoes from evidence: the element has the right words, but is it in the right row, section, dialog and page?"""

from __future__ import annotations

from refrain.flow.pattern import Pattern
from refrain.lexicon.text import fold, same_label, tidy
from refrain.targeting.element import Element
from refrain.targeting.fit import KEY_JOINT, key_cells
from refrain.targeting.sought import Sought


def veto(sought: Sought, element: Element) -> str:
    """Why this cannot be the element that was recorded; "" if nothing says so."""
    evidence, patterns = sought.evidence, sought.patterns
    if evidence is None:
        return ""
    if sought.target.row and evidence.key_column:
        columns = [cell.column for cell in key_cells(sought.target.row, element)]
        still_there = any(same_label(cell.column, evidence.key_column) for cell in element.cells)
        if still_there and not any(same_label(column, evidence.key_column) for column in columns):
            return f'"{sought.target.row}" is in its column "{columns[0]}", not "{evidence.key_column}"'
    if "dialog" in patterns and not _any(patterns["dialog"], element.dialog, *element.sections):
        return f'it is not in the dialog "{patterns["dialog"]}"'
    if "about" in patterns and not any(map(patterns["about"].is_in, (*element.page.headings, *element.sections))):
        return f'the page is not about "{patterns["about"]}"'
    if sought.has("soft") and _familiar(sought, element):
        return ""
    if "section" in patterns and element.sections and not _any(patterns["section"], *element.sections):
        return f'it is under "{element.sections[0]}", not "{patterns["section"]}"'
    if "heading" in patterns and element.page.heading and not _any(patterns["heading"], *element.page.headings):
        return f'the page is headed "{element.page.heading}", not "{patterns["heading"]}"'
    return ""


def _any(pattern: Pattern, *texts: str) -> bool:
    return any(pattern.is_all_of(tidy(text)) for text in texts)


def _familiar(sought: Sought, element: Element) -> bool:
    assert sought.evidence
    then = {fold(peer) for peer in sought.evidence.peers.split(KEY_JOINT) if peer}
    now = set(map(fold, element.peers))
    return len(then & now) >= 0.5 * len(then) if then else not now

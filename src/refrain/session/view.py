"""Writes a surface's outline as the text of a snapshot, or as what is new in it since the last one."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refrain.lexicon.secrets import shipped_lexicon
from refrain.lexicon.text import shorten
from refrain.session.refs import Refs, as_ranges
from refrain.session.trimming import (
    BOXES,
    ancestors,
    in_brief,
    says_something,
    shortened,
    with_runs_joined,
    with_their_boxes,
    without_messages,
    without_repeats,
)
from refrain.surfaces.protocol import Outline, OutlineLine, OutlinePart
from refrain.targeting.element import Element
from refrain.targeting.secret_fields import shows_a_secret
from refrain.vault import Secret, Vault

SNAPSHOT_BYTES = 12_000
CHANGE_BYTES = 2_500
_LONG_TABLE = 40  # rows, past which links and boxes are written without their roles
_FEWEST_LEFT_OUT = 2  # lines of a new page or a popup; fewer are simply shown again
_RUN_BYTES = 150  # of the line for a calendar, or for a run of numbers
_DRILL_DOWN = "use `find TEXT`, `snapshot TARGET` or `snapshot --all`"


class View:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._refs = Refs()
        self._headings: set[str] = set()  # those of this page that were printed
        self.owes_page = False  # a batch has come to a page that has not been listed

    def ref(self, part: OutlinePart) -> str:
        return self._refs.give(part)

    def part(self, ref: str) -> OutlinePart:
        return self._refs.part(ref)

    def snapshot(self, outline: Outline, limit: int | None) -> str:
        self._refs.note(outline.lines)
        return self._text(outline.lines, limit, cut=outline.cut)

    def pass_over(self, page: Outline) -> None:
        """Takes note of a new page without printing it, since the next command of a batch may leave it again."""
        lines = without_repeats(without_messages(page.lines))
        self._refs.carry_over(lines)
        self._refs.note(lines)
        for part in (part for line in lines for part in line.parts):
            _hide_secret(part, self._vault)
        self.owes_page = True

    def changes(self, outline: Outline, *, new_page: bool) -> str:
        """What a step brought. What a new page or a popup has that was printed before is only listed by its refs."""
        lines = without_repeats(without_messages(outline.lines))
        if new_page:
            self._refs.carry_over(lines)
            self._headings.clear()
            self.owes_page = False
        self._refs.note(lines)
        above = ancestors(lines)
        popups = {at for at, line in enumerate(lines) if line.kind == "popup"}
        opened = {at for at in range(len(lines)) if new_page or popups.intersection(above[at])}
        new = {at for at, line in enumerate(lines) if self._is_new(line, opened=at in opened)} | popups
        new |= {at for at, line in enumerate(lines) if line.kind == "more" and (at - 1 in new or at in opened)}
        known = {at for at in opened - new if lines[at].kind not in BOXES and _has_refs(lines[at])}
        if len(known) < _FEWEST_LEFT_OUT:
            new, known = new | known, set()
        text = self._text(in_brief(with_their_boxes(lines, new)), CHANGE_BYTES, cut=outline.cut and bool(new))
        refs = as_ranges(self._refs.known(part) for at in known for part in lines[at].parts if part.handle)
        return f"{text}\n(as before: {refs})".strip() if known else text

    def _is_new(self, line: OutlineLine, *, opened: bool) -> bool:
        if line.kind == "heading":
            return opened or line.parts[0].name not in self._headings
        if line.kind in BOXES or not _has_refs(line):
            return opened and line.kind in ("text", "row")
        return any(self._has_changed(part) for part in line.parts if part.handle)

    def _has_changed(self, part: OutlinePart) -> bool:
        """Whether it was never printed, or has since become enabled or invalid."""
        if not (ref := self._refs.known(part)):
            return True
        was, now = set(self._refs.part(ref).states), set(part.states)
        return "disabled" in was - now or "invalid" in now - was

    def _text(self, lines: Sequence[OutlineLine], limit: int | None, *, cut: bool) -> str:
        lines = with_runs_joined(lines)
        least = min((line.depth for line in lines), default=0)
        tight = sum(line.kind == "row" for line in lines) > _LONG_TABLE
        writer = _Writer(self._vault, self._refs.give, whole=limit is None, tight=tight, least=least)
        if limit is not None:
            # Only what is printed gets a ref, so lines are measured with one in its place.
            sizer = _Writer(self._vault, lambda _: "e100", whole=False, tight=tight, least=least)
            sizes = [_RUN_BYTES if line.kind in ("days", "numbers") else _bytes(sizer.line(line)) for line in lines]
            lines = shortened(lines, sizes, limit - 300)
        written, size = [], 0
        for line in lines:
            if limit is not None and size > limit - 200 and not says_something(line):
                cut = True
                continue
            base = self._refs.give_days(line.parts[1:]) if line.kind == "days" else 0
            written.append(writer.calendar(line, base) if base else writer.line(line))
            size += _bytes(written[-1])
            if line.kind == "heading":
                self._headings.add(line.parts[0].name)
        if cut or any(line.kind == "more" for line in lines):
            written.append(f"({'cut here' if cut else 'shortened'}: {_DRILL_DOWN})")
        return "\n".join(written)


@dataclass(frozen=True)
class _Writer:
    vault: Vault
    ref: Callable[[OutlinePart], str]
    whole: bool  # long texts are not shortened
    tight: bool  # rows are many, so they are written briefly
    least: int  # the depth that is not indented

    def line(self, line: OutlineLine) -> str:
        if line.kind == "row":
            return f"{'' if self.tight else self._indent(line)}- {self._row(line)}"
        if line.kind == "numbers":
            return f"{self._indent(line)}- {self._numbers(line.parts)}"
        if line.kind == "more":
            return f"{self._indent(line)}- and {line.parts[0].text} more"
        return f"{self._indent(line)}- {self._part(line.parts[0])}{':' if line.kind in BOXES else ''}"

    def calendar(self, line: OutlineLine, base: int) -> str:
        month, *days = line.parts
        words = [self._part(month)]
        for state in ("selected", "disabled"):
            if marked := as_ranges(f"e{number}" for number, day in enumerate(days, 1) if state in day.states):
                words.append(f"[{state}: {marked.replace('e', '')}]")
        first, last = (f"{self._name(days[at - 1])} [ref=e{base + at}]" for at in (1, len(days)))
        return f"{self._indent(line)}- {' '.join(words)}: the days, in order, from {first} to {last}"

    def _numbers(self, parts: Sequence[OutlinePart]) -> str:
        numbers = [int(self.ref(part)[1:]) for part in parts]
        said = [f"{self._name(part)} [ref=e{number}]" for part, number in zip(parts, numbers, strict=True)]
        if numbers == list(range(numbers[0], numbers[0] + len(parts))):
            return f"{parts[0].role}: the numbers, in order, from {said[0]} to {said[-1]}"
        return f"{parts[0].role}: {' '.join(said)}"

    def _indent(self, line: OutlineLine) -> str:
        return "  " * (line.depth - self.least)

    def _row(self, line: OutlineLine) -> str:
        own = "".join(f" [ref={self.ref(part)}]" for part in line.parts if part.cell < 0)
        cells = {cell: list(parts) for cell, parts in itertools.groupby(line.parts, lambda part: part.cell)}
        words = [part.text or part.name for part in line.parts if part.role not in ("checkbox", "radio")]
        said = [" ".join(self._in_row(part, words) for part in cells.get(cell, ())) for cell in range(max(cells) + 1)]
        return f"row{own}: {'|'.join(said)}"

    def _in_row(self, part: OutlinePart, words: list[str]) -> str:
        if part.text:
            return self._short(part.text, 10_000 if self.whole else 200)
        if part.role in ("checkbox", "radio") and any(word and word in part.name for word in words):
            part = OutlinePart(part.role, handle=part.handle, states=part.states)  # its name only repeats the row
        if (part.role == "gridcell" or (self.tight and part.role == "link" and part.name)) and not part.states:
            return f"{self._short(part.name, 200)} [ref={self.ref(part)}]".lstrip()
        if self.tight and part.role == "checkbox" and not part.name and set(part.states) <= {"checked"}:
            return f"[{'x' if part.states else ' '}] [ref={self.ref(part)}]"
        return self._part(part)

    def _part(self, part: OutlinePart) -> str:
        if part.text:
            return f"{part.role or 'text'}: {self._short(part.text, 100_000 if self.whole else 500)}"
        _hide_secret(part, self.vault)
        words = [part.role, self._name(part) if part.name else ""]
        words += [f"[{self._short(state, 600)}]" for state in part.states]
        words.append(f"[ref={self.ref(part)}]" if part.handle else "")
        return " ".join(filter(None, words)) + (f": {self._short(part.value, 200)}" if part.value else "")

    def _name(self, part: OutlinePart) -> str:
        return json.dumps(self._short(part.name, 200), ensure_ascii=False)

    def _short(self, text: str, limit: int) -> str:
        # Masked before it is cut, or half a secret would show. A page's own "[ref=e1]" must not pass for ours.
        return re.sub(r"\[(?=ref=)", "(", shorten(self.vault.mask(text), limit))


def _hide_secret(part: OutlinePart, vault: Vault) -> None:
    field = Element(role=part.role, name=part.name, value=part.value)
    if shows_a_secret(field, shipped_lexicon()) and not vault.knows(part.value):
        vault.hide(Secret(vault.unused_name("shown_1"), part.value))


def _has_refs(line: OutlineLine) -> bool:
    return any(part.handle for part in line.parts)


def _bytes(line: str) -> int:
    return len(line.encode(errors="replace")) + 1

"""Writes a surface's outline as the text of a snapshot, and remembers which element each ref stands for."""

from __future__ import annotations

import itertools
import json
import re

from refrain.errors import Code, RefrainError
from refrain.lexicon.secrets import shipped_lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import Outline, OutlineLine, OutlinePart
from refrain.targeting.element import Element
from refrain.targeting.secret_fields import shows_a_secret
from refrain.vault import Secret, Vault

SNAPSHOT_BYTES = 12_000
CHANGE_BYTES = 2_500
_LONG_TABLE = 40  # rows, past which links and boxes are written without their roles
_FEWEST_LEFT_OUT = 4  # lines of a site's navigation; fewer are simply shown again
_MOST_REFS = 200_000
_DRILL_DOWN = "`find TEXT` or `snapshot TARGET` shows a part, `snapshot --all` everything"


class View:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._refs: dict[str, str] = {}  # by handle
        self._parts: dict[str, OutlinePart] = {}  # by ref
        self._count = 0
        self._links: set[tuple[str, ...]] = set()  # those of the last page, by line

    def ref(self, part: OutlinePart) -> str:
        if part.handle not in self._refs:
            self._count += 1
            self._refs[part.handle] = f"e{self._count}"
            self._parts[f"e{self._count}"] = OutlinePart(part.role, part.name, handle=part.handle)
            if len(self._parts) > _MOST_REFS:
                del self._refs[self._parts.pop(next(iter(self._parts))).handle]
        return self._refs[part.handle]

    def part(self, ref: str) -> OutlinePart:
        if ref in self._parts:
            return self._parts[ref]
        if int(ref[1:20]) <= self._count:
            raise RefrainError(Code.STALE_REF, f"@{ref} is stale.", "Take a new snapshot.")
        raise RefrainError(Code.NOT_FOUND, f"No snapshot has given the ref @{ref}.", "Take one with `snapshot`.")

    def snapshot(self, outline: Outline, limit: int | None) -> str:
        return self._text(list(outline.lines), limit, cut=outline.cut)

    def changes(self, outline: Outline, *, new_page: bool) -> str:
        """What a step brought: the controls that have no ref yet, and a new page's headings."""
        lines = [line for line in outline.lines if line.kind != "message"]
        lines = [line for line in lines if (new_page and line.kind in ("heading", "box")) or self._is_new(line)]
        repeated = self._repeated(lines) if new_page else []
        lines = [line for line in lines if line not in repeated]
        depths = [*(line.depth for line in lines[1:]), -1]
        lines = [line for line, depth in zip(lines, depths, strict=False) if line.kind != "box" or depth > line.depth]
        text = self._text(lines, CHANGE_BYTES, cut=outline.cut)
        return f"{text}\n(and {len(repeated)} more as on the last page)".strip() if repeated else text

    def _repeated(self, lines: list[OutlineLine]) -> list[OutlineLine]:
        """The site's own navigation: the links that the last page had too, and such buttons above the main heading.

        A button below that heading is always shown, since it may be the next step.
        """
        title = next((at for at, line in enumerate(lines) if "level=1" in line.parts[0].states), 0)
        links = [_links_of(line, or_buttons=at < title) for at, line in enumerate(lines)]
        names = {name for words in self._links for name in words}
        known = (
            line
            for at, (line, words) in enumerate(zip(lines, links, strict=True))
            if words in self._links or (words and at < title and names.issuperset(words))
        )
        repeated = [line for line in known if "level=1" not in line.parts[0].states]
        self._links = set(filter(None, links))
        return repeated if len(repeated) >= _FEWEST_LEFT_OUT else []

    def _is_new(self, line: OutlineLine) -> bool:
        return any(part.handle and part.handle not in self._refs for part in line.parts)

    def _text(self, lines: list[OutlineLine], limit: int | None, *, cut: bool) -> str:
        written, size, least = [], 0, min((line.depth for line in lines), default=0)
        tight = sum(line.kind == "row" for line in lines) > _LONG_TABLE
        for line in lines:
            if limit is not None and size > limit - 200:
                cut = True
                if line.kind != "message":
                    continue
            indent = "" if tight and line.kind == "row" else "  " * (line.depth - least)
            written.append(f"{indent}- {self._line(line, whole=limit is None, tight=tight)}")
            size += len(written[-1].encode(errors="replace")) + 1
        return "\n".join([*written, f"(cut here: {_DRILL_DOWN})"] if cut else written)

    def _line(self, line: OutlineLine, *, whole: bool, tight: bool) -> str:
        if line.kind != "row":
            return self._part(line.parts[0], whole=whole) + (":" if line.kind in ("box", "frame") else "")
        own = "".join(f" [ref={self.ref(part)}]" for part in line.parts if part.cell < 0)
        cells = {cell: list(parts) for cell, parts in itertools.groupby(line.parts, lambda part: part.cell)}
        words = [part.text or part.name for part in line.parts if part.role not in ("checkbox", "radio")]
        said = [
            " ".join(self._in_row(part, words, whole=whole, tight=tight) for part in cells.get(cell, ()))
            for cell in range(max(cells) + 1)
        ]
        return f"row{own}: {'|'.join(said)}"

    def _in_row(self, part: OutlinePart, words: list[str], *, whole: bool, tight: bool) -> str:
        if part.text:
            return self._short(part.text, 10_000 if whole else 200)
        if part.role in ("checkbox", "radio") and any(word and word in part.name for word in words):
            part = OutlinePart(part.role, handle=part.handle, states=part.states)  # its name only repeats the row
        if tight and part.role == "link" and part.name and not part.states:
            return f"{self._short(part.name, 200)} [ref={self.ref(part)}]"
        if tight and part.role == "checkbox" and not part.name and set(part.states) <= {"checked"}:
            return f"[{'x' if part.states else ' '}] [ref={self.ref(part)}]"
        return self._part(part, whole=whole)

    def _part(self, part: OutlinePart, *, whole: bool) -> str:
        if part.text:
            return f"{part.role or 'text'}: {self._short(part.text, 100_000 if whole else 500)}"
        field = Element(role=part.role, name=part.name, value=part.value)
        if shows_a_secret(field, shipped_lexicon()) and not self._vault.knows(part.value):
            self._vault.hide(Secret(self._vault.unused_name("shown_1"), part.value))
        words = [part.role, json.dumps(self._short(part.name, 200), ensure_ascii=False) if part.name else ""]
        words += [f"[{state}]" for state in part.states]
        words.append(f"[ref={self.ref(part)}]" if part.handle else "")
        return " ".join(filter(None, words)) + (f": {self._short(part.value, 200)}" if part.value else "")

    def _short(self, text: str, limit: int) -> str:
        # Masked before it is cut, or half a secret would show. A page's own "[ref=e1]" must not pass for ours.
        return re.sub(r"\[(?=ref=)", "(", shorten(self._vault.mask(text), limit))


def _links_of(line: OutlineLine, *, or_buttons: bool) -> tuple[str, ...]:
    only_links = all(part.role in ("link", "heading") or (or_buttons and part.role == "button") for part in line.parts)
    return tuple(part.name for part in line.parts) if only_links else ()

"""Remembers which element each ref stands for, and lets a site's navigation keep its refs from page to page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from refrain.errors import Code, RefrainError
from refrain.lexicon.secrets import shipped_lexicon
from refrain.surfaces.protocol import OutlineLine, OutlinePart

_MOST_REFS = 200_000
_Identity = tuple[str, ...]


class Refs:
    def __init__(self) -> None:
        self._refs: dict[str, str] = {}  # by handle
        self._parts: dict[str, OutlinePart] = {}  # by ref, each as it was last printed
        self._count = 0
        self._lasting: dict[_Identity, str] = {}  # handles on this page

    def give(self, part: OutlinePart) -> str:
        """The ref of a part that is being printed."""
        if part.handle not in self._refs:
            self._count += 1
        return self._bind(self._refs.get(part.handle, f"e{self._count}"), part)

    def give_days(self, days: Sequence[OutlinePart]) -> int:
        """Gives a month's days the refs that end in their numbers. Returns what is added to a day to make its ref."""
        bases = {int(self.known(day)[1:] or -1) - number for number, day in enumerate(days, 1)}
        base = bases.pop()
        if bases or base % 100:
            base = (self._count // 100 + 1) * 100
            self._count = base + len(days)
        for number, day in enumerate(days, 1):
            self._bind(f"e{base + number}", day)
        return base

    def known(self, part: OutlinePart) -> str:
        """Its ref, or "" if it was never printed."""
        return self._refs.get(part.handle, "")

    def part(self, ref: str) -> OutlinePart:
        if ref in self._parts:
            return self._parts[ref]
        if int(ref[1:20]) <= self._count:
            raise RefrainError(Code.STALE_REF, f"@{ref} is stale.", "Take a new snapshot.")
        raise RefrainError(Code.NOT_FOUND, f"No snapshot has given the ref @{ref}.", "Take one with `snapshot`.")

    def note(self, lines: Sequence[OutlineLine]) -> None:
        """Notes what the next page may have too."""
        self._lasting |= _lasting_parts(lines, in_rows_too=True)

    def carry_over(self, page: Sequence[OutlineLine]) -> None:
        """Hands the last page's refs on to the links and the navigation that this page has too."""
        before, self._lasting = self._lasting, {}
        for identity, handle in _lasting_parts(page).items():
            if handle not in self._refs and (ref := self._refs.pop(before.get(identity, ""), "")):
                was = self._parts[ref]
                self._bind(ref, OutlinePart(was.role, was.name, handle=handle, states=was.states))

    def _bind(self, ref: str, part: OutlinePart) -> str:
        self._refs[part.handle] = ref
        self._parts[ref] = OutlinePart(part.role, part.name, handle=part.handle, states=part.states)
        if len(self._parts) > _MOST_REFS:
            self._refs.pop(self._parts.pop(next(iter(self._parts))).handle, None)
        return ref


def _lasting_parts(page: Sequence[OutlineLine], *, in_rows_too: bool = False) -> dict[_Identity, str]:
    """Leaves out twins, and labels that say they act: one record's "Delete" must not stand for the next one's.

    A link in a row of the content may hand its ref on to the navigation, but never takes one over.
    """
    found = [
        ((part.role, part.name, place, *(each.text for each in line.parts if each.text)), part.handle)
        for line in page
        for part in line.parts
        if (place := part.place or (part.address if in_rows_too else "")) and not _acts(part.name)
    ]
    counts = Counter(identity for identity, _ in found)
    return {identity: handle for identity, handle in found if counts[identity] == 1}


def _acts(label: str) -> bool:
    return any(shipped_lexicon().find(kind, label) for kind in ("irreversible", "commit", "changes"))


def as_ranges(refs: Iterable[str]) -> str:
    """Writes e1, e2, e3 and e7 as "e1-e3 e7"."""
    runs: list[list[int]] = []
    for number in sorted({int(ref[1:]) for ref in refs}):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return " ".join(f"e{first}" if first == last else f"e{first}-e{last}" for first, last in runs)

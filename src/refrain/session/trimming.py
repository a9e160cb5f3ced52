"""Chooses the lines of an outline that are printed. Nothing here writes text, or gives refs."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from refrain.surfaces.protocol import OutlineLine, OutlinePart

BOXES = ("box", "popup", "frame")
_LISTED = ("link", "option", "treeitem", "menuitem", "clickable")
_FEWEST_KEPT = 8  # items of a list that is shortened
_FEWEST_COUNTED = 12  # numbers in a run that is written as one line


def ancestors(lines: Sequence[OutlineLine]) -> list[tuple[int, ...]]:
    """For each line, the positions of the lines that it stands under, outermost first."""
    above: list[int] = []
    found = []
    for at, line in enumerate(lines):
        while above and lines[above[-1]].depth >= line.depth:
            above.pop()
        found.append(tuple(above))
        above.append(at)
    return found


def with_their_boxes(lines: Sequence[OutlineLine], chosen: Collection[int]) -> list[OutlineLine]:
    """The chosen lines and the boxes that hold them, each indented by those above it that remain.

    A navigation is not named for the sake of one line.
    """
    above = ancestors(lines)
    held = Counter(outer for at in chosen for outer in above[at] if lines[outer].kind in BOXES)
    kept = {*chosen, *(box for box, count in held.items() if count > 1 or lines[box].parts[0].role != "navigation")}
    return [replace(lines[at], depth=sum(outer in kept for outer in above[at])) for at in sorted(kept)]


def without_messages(lines: Sequence[OutlineLine]) -> list[OutlineLine]:
    """What stands under a message takes its place."""
    return [
        replace(line, depth=line.depth - sum(lines[outer].kind == "message" for outer in above))
        for line, above in zip(lines, ancestors(lines), strict=True)
        if line.kind != "message"
    ]


def in_brief(lines: Sequence[OutlineLine]) -> list[OutlineLine]:
    """Leaves out the levels of headings, and the name of a table that its first line repeats."""
    brief = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        part = line.parts[0]
        if line.kind == "heading":
            part = replace(part, states=())
        elif part.role == "table" and following and following.parts[0].name == part.name:
            part = replace(part, name="")
        brief.append(replace(line, parts=(part, *line.parts[1:])))
    return brief


def without_repeats(lines: Sequence[OutlineLine]) -> list[OutlineLine]:
    """Leaves out a link of one navigation, such as the breadcrumbs, that a later one has too."""
    above = ancestors(lines)
    last_in: dict[tuple[str, str], int] = {}  # the position of the navigation that has each link last
    repeats = set()
    for at in reversed(range(len(lines))):
        line, navigation = lines[at], next((box for box in above[at] if lines[box].parts[0].role == "navigation"), -1)
        for part in line.parts if navigation >= 0 else ():
            is_a_repeat = part.address and last_in.setdefault((part.name, part.address), navigation) != navigation
            if is_a_repeat and line.kind == "control" and not part.states:
                repeats.add(at)
    return [line for at, line in enumerate(lines) if at not in repeats]


def says_something(line: OutlineLine) -> bool:
    """Whether it is a message, or has an error in it. Such a line is never left out."""
    return line.kind == "message" or any(part.role == "alert" or "invalid" in part.states for part in line.parts)


def with_runs_joined(lines: Sequence[OutlineLine]) -> list[OutlineLine]:
    """Makes one line of each long run of controls that only count up, as a time picker's hours do."""
    runs: list[list[OutlineLine]] = []
    for line in lines:
        if runs and _counts_on(runs[-1][-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])
    joined: list[OutlineLine] = []
    for run in runs:
        as_one = OutlineLine(run[0].depth, "numbers", tuple(line.parts[0] for line in run))
        joined += [as_one] if len(run) >= _FEWEST_COUNTED else run
    return joined


def _counts_on(before: OutlineLine, line: OutlineLine) -> bool:
    one, other = before.parts[0], line.parts[0]
    is_alike = before.kind == line.kind == "control" and (before.depth, one.role) == (line.depth, other.role)
    is_plain = all(re.fullmatch("[0-9]{1,4}", each.name) and not (each.states or each.value) for each in (one, other))
    return is_alike and is_plain and int(other.name) == int(one.name) + 1


def shortened(lines: Sequence[OutlineLine], sizes: Sequence[int], limit: int) -> list[OutlineLine]:
    """Takes the ends off the longest lists and tables until all fits, so that what follows them still shows."""
    places = _places_in_lists(lines)

    def size(keep: int) -> int:
        return sum(each for each, (place, _) in zip(sizes, places, strict=True) if place < keep)

    if sum(sizes) <= limit:
        return list(lines)
    longest = max(place for place, _ in places) + 1
    keep = max(_FEWEST_KEPT, bisect_right(range(longest + 1), limit, key=size) - 1)
    kept: list[OutlineLine] = []
    for line, (place, is_item) in zip(lines, places, strict=True):
        if (place < keep and line.kind != "more") or says_something(line):
            kept.append(line)
        elif is_item or line.kind == "more":
            _count_as_more(kept, line)
    return kept


def _count_as_more(kept: list[OutlineLine], line: OutlineLine) -> None:
    count = int(line.parts[0].text) if line.kind == "more" else 1
    if kept and kept[-1].kind == "more":
        line = kept.pop()
        count += int(line.parts[0].text)
    kept.append(OutlineLine(line.depth, "more", (OutlinePart(text=str(count)),)))


def _places_in_lists(lines: Sequence[OutlineLine]) -> list[tuple[int, bool]]:
    """For each line, how far down a run of like lines it stands, and whether it is an item itself or under one."""
    places: list[tuple[int, bool]] = []
    last: dict[tuple[int, ...], tuple[str, int]] = {}  # under each parent, the kind and the place of its last child
    for line, above in zip(lines, ancestors(lines), strict=True):
        kind = _kind_of_item(line)
        kind_before, place_before = last.get(above, ("", 0))
        own = place_before + 1 if kind and kind == kind_before else 0
        last[above] = kind, own
        inherited = places[above[-1]][0] if above else 0
        places.append((max(own, inherited), own > inherited))
    return places


def _kind_of_item(line: OutlineLine) -> str:
    """Gives "" for a line that is no item of a list. Rows with fields to type in may only lay out a form."""
    if line.kind == "row":
        return "" if any(part.role == "textbox" for part in line.parts) else "row"
    return line.parts[0].role if line.parts[0].role in _LISTED else ""

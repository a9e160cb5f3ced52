"""Words each target, and keeps what was seen of it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from refrain.acting.verify.writes import is_beacon, is_outage
from refrain.flow import template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Evidence, Target
from refrain.flow.parameterise import is_short
from refrain.flow.seal import target_digest
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import same_label, tidy
from refrain.recorder.entry import Entry
from refrain.targeting.describe import DescribeContext, describe, has_count
from refrain.targeting.element import CONTROLS, Cell, Element, ElementCapture
from refrain.targeting.exact import SEPARATOR, key_cells, mismatches, without_counts, without_details
from refrain.targeting.records import is_a_name, naming_facts
from refrain.targeting.rows import lasting_cells
from refrain.targeting.similarity import appearance_of

_FURNITURE = ("navigation", "banner", "contentinfo", "complementary", "search")


@dataclass(frozen=True)
class Witness:
    """What is known at one step of the recording."""

    general: Generaliser
    lexicon: Lexicon
    changes: Callable[[str], bool]  # the job overwrites this text
    varies: bool  # the page depends on this run's values
    after_write: bool
    reads: bool  # the flow reads values, so its pages may show another record each time

    def target(self, capture: ElementCapture, entry: Entry, *, own: bool) -> tuple[Target, Evidence]:
        """`own` says that this is the step's own target, and not where it drags to or what turns its page."""
        element, parameteriser = capture.element, self.general.parameteriser
        if element.pixels:
            key = element.cells[0].text if element.cells else ""
            name, row = (template.join(parameteriser.label(text)) for text in (element.name, key))
            target = Target(name=name, row=row, via="pixels")
            return target, replace(
                element.pixels, of=target_digest(target), traits="risky" if own and entry.risk else ""
            )
        looks_at = entry.verb == "get" or (entry.verb in ("expect", "wait") and element.role not in CONTROLS)
        wording = DescribeContext(
            self.lexicon, parameteriser.mentions, self.changes, entry.row if own else "", own and looks_at
        )
        by_position = own and entry.nth != 0
        plain = _by_position(capture, entry, wording) if by_position else describe(capture, wording)
        stem = without_details(plain.name)
        if (
            element.role == "option"
            and stem != plain.name
            and parameteriser.label(stem) != [stem]
            and not parameteriser.mentions(plain.name[len(stem) :])
        ):
            plain = replace(plain, name=stem)
        lifted = {
            name: SEPARATOR.join(
                template.join(parameteriser.label(part)) for part in getattr(plain, name).split(SEPARATOR)
            )
            for name in ("name", "near", "row", "section")
        }
        target = replace(plain, **lifted, column=template.escape(plain.column), css=template.escape(plain.css))
        evidence = replace(
            appearance_of(element), of=target_digest(target), traits=self._traits(capture, entry, target, own)
        )
        if by_position:
            return target, replace(
                evidence, heading=self._heading(element), peers="" if self.varies else evidence.peers
            )
        asks = element.role == "radio" or (bool(plain.css) and not plain.row and "labelled" in element.traits)
        keys = key_cells(plain.row, element) if plain.row else []
        return target, replace(
            evidence,
            near=self._text(element.near) if asks and not plain.near else "",
            others=self._others(capture),
            leads_to=self._leads_to(entry) if own else "",
            key_column=keys[0].column if len(keys) == 1 else "",
            cells=self._other_cells(element, keys) if "{{" not in target.row and not entry.row else "",
            section=self._section(element, plain),
            dialog=self._text(element.dialog),
            heading=self._heading(element),
            about=self._about(element),
            record=self._record(element, entry) if not plain.row else "",
            asks=self._asks(element, entry),
            choice=self._choice(element, entry),
            twins=str(1 + sum(not mismatches(plain, rival) for rival in capture.rivals))
            if plain.nth and capture.count <= 30
            else "",
            errors=self._errors(entry) if own else "",
        )

    def _traits(self, capture: ElementCapture, entry: Entry, target: Target, own: bool) -> str:
        element = capture.element
        # "Archive 3 items" is not "Archive 300 items", nor "Delete (3)" "Delete (300)".
        commits = bool(entry.risk) or (bool(entry.writes) and bool(re.search(r"\d \w", element.name)))
        counted = has_count(capture) and "{{" not in target.name and not commits
        numbered = without_counts(element.name) != element.name
        traits = {
            "wired": "wired" in element.traits,  # it had a listener
            "handled": "handled" in element.traits and entry.verb in ("click", "press"),  # its form had
            "risky": own and bool(entry.risk),  # the fence held it
            "soft": self.varies,  # its headings may be data
            "count": counted,  # a number in its name may change
            "numbered": numbered and not counted,  # a number in its name says which one it is
            "filled": own and bool(entry.read.strip()),  # it was not empty when read
            "detailed": element.role == "option"
            and "{{" in target.name
            and without_details(element.name) != element.name,
            "overlay": bool(element.overlay),
            "tabled": element.row_kind == "table" and not target.row,
            "twinned": bool(capture.rivals and target.css),
        }
        return " ".join(trait for trait, has in traits.items() if has)

    def _others(self, capture: ElementCapture) -> str:
        """Were the target to go, these are what it might heal to. They were there all along, so it must not."""
        element, compare = capture.element, self.lexicon.meanings.compare
        alike = (Relation.SAME, Relation.FULLER, Relation.PARTIAL)
        others = [
            label
            for label in capture.labels
            if element.name
            and label != f"{element.role} {element.name}"
            and compare(element.name, label.partition(" ")[2]) in alike
        ]
        return SEPARATOR.join(others[:8])

    def _other_cells(self, element: Element, keys: list[Cell]) -> str:
        if len(keys) != 1 or not keys[0].column:
            return ""
        lasting = lasting_cells(element, self.lexicon, self.changes)
        if self.lexicon.find("key_columns", keys[0].column):  # then only a namesake's other id can contradict it
            lasting = [cell for cell in lasting if self.lexicon.is_exactly("id_columns", cell.column)]
        others = [
            cell.text
            for cell in lasting
            if not (cell.own or cell.shared or cell.editable) and cell.column != keys[0].column
        ]
        return "" if any(map(self.general.parameteriser.mentions, others)) else SEPARATOR.join(others[:4])

    def _leads_to(self, entry: Entry) -> str:
        heading = entry.observation.page.heading
        went = entry.observation.page.url.partition("?")[0] != entry.observation.url_before.partition("?")[0]
        return self.general.heading(tidy(heading), numbers=True) if went and not self.changes(heading) else ""

    def _text(self, shown: str) -> str:
        if not shown or self.changes(shown):
            return ""
        return self.general.heading(tidy(shown), numbers=self.varies or self.after_write)

    def _section(self, element: Element, plain: Target) -> str:
        own = [cell.text for cell in element.cells] if plain.row else []
        implied = [*own, element.page.heading, element.dialog, element.name, plain.section]
        section = element.sections[0] if element.sections else ""
        return "" if any(same_label(section, text) for text in implied) else self._text(section)

    def _heading(self, element: Element) -> str:
        """The site's own furniture is the same on every page, and so says nothing of which one this is."""
        everywhere = element.role in ("link", "searchbox") or "opens" in element.traits or element.landmark == "search"
        says_nothing = (everywhere and element.landmark in _FURNITURE) or self.lexicon.is_exactly(
            "asks", element.page.heading
        )
        return "" if says_nothing else self._text(element.page.heading)

    def _about(self, element: Element) -> str:
        if not self._heading(element):
            return ""
        for heading in element.page.headings:
            parts = self.general.parameteriser.label(tidy(heading))
            if names := [part for part in parts if isinstance(part, template.Expression)]:
                return self.general.heading(self.general.parameteriser.values[names[0].source], numbers=False)
        outer = [
            name for name in element.sections[1:] if name != element.page.heading and is_a_name(name, self.lexicon)
        ]
        return self._text(outer[0]) if outer and not self.varies else ""

    def _record(self, element: Element, entry: Entry) -> str:
        """A value that names the record is a parameter's, or else the same in every run that has the same inputs."""
        parameteriser, facts = (
            self.general.parameteriser,
            [each for each in element.page.facts if ": " not in tidy(each.column)],
        )
        if entry.verb == "get" or (element.href and not entry.writes):
            return ""
        for fact in facts:
            names = [part for part in parameteriser.label(fact.text) if isinstance(part, template.Expression)]
            if names and not is_short(fact.text) and not self.changes(fact.text):
                return self.general.literal(f"{tidy(fact.column)}: ") + " " + str(names[0])
        steady = not (self.varies or self.after_write or self.reads)
        naming = [
            fact for fact in naming_facts(element, self.lexicon) if steady and fact in facts and self._text(fact.text)
        ]
        return f"{self.general.literal(tidy(naming[0].column))}: {self._text(naming[0].text)}" if naming else ""

    def _asks(self, element: Element, entry: Entry) -> str:
        if not (
            element.dialog and (entry.writes or entry.risk) and len(element.overlay) <= 240
        ) or element.form.partition("\n")[2].count(" "):
            return ""
        pattern = self.general.heading(element.overlay, numbers=False)
        if not (self.varies or self.after_write):
            return pattern
        return " * ".join(re.findall(r"\{\{ \w+ \}\}", pattern))  # the rest may be the record's own data

    def _choice(self, element: Element, entry: Entry) -> str:
        if entry.verb != "press" or entry.step.values[0] not in ("Enter", "Tab") or not element.choice:
            return ""
        parameteriser = self.general.parameteriser
        if parameteriser.mentions(element.value) and not parameteriser.mentions(element.choice):
            return ""  # the parameter only began the suggestion, so there is no knowing what should come
        pattern = self.general.heading(element.choice, numbers=False)
        # About a parameter stand its record's details. Only the marks that set them off will be the same.
        if around := re.fullmatch(r"(?s)(.*?)([^\w{]*\{\{.*\}\}\W*)(.*)", pattern):
            return "*" * bool(around[1]) + around[2] + "*" * bool(around[3])
        return pattern

    def _errors(self, entry: Entry) -> str:
        broken = [each for each in entry.observation.requests if is_outage(each) and not is_beacon(each, self.lexicon)]
        patterns = [self.general.message(text) for text in entry.errors]
        patterns += [f"{each.method} {self.general.address(each.url)}" for each in broken]
        return SEPARATOR.join(dict.fromkeys(filter(None, patterns)))


def _by_position(capture: ElementCapture, entry: Entry, wording: DescribeContext) -> Target:
    """For a caller who means "the first one", whichever that is."""
    element = capture.element
    if capture.count > 1 and element.name and not wording.reading and not entry.row:
        position = capture.position - (capture.count + 1 if entry.nth < 0 else 0)
        return Target(element.role, tidy(element.name), nth=str(position))
    addressed = entry.step.target or Target()
    return replace(addressed, nth=str(entry.nth))

"""Builds a step's target from its element, and the evidence by which a replay knows that element again."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from refrain.acting.steps.get import reads_its_text
from refrain.acting.writes.requests import is_outage, is_unanswered
from refrain.credentials import MASK
from refrain.flow import template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Evidence, Target
from refrain.flow.parameterise import Parameteriser, is_short
from refrain.flow.seal import target_digest
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import same_label, tidy
from refrain.recorder.entry import Entry
from refrain.targeting.describe import Description, describe, has_count, is_a_label, lasting_role
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES, Cell, Element, ElementCapture
from refrain.targeting.exact import SEPARATOR, Extent, key_cells, without_counts
from refrain.targeting.namesakes import telling_details
from refrain.targeting.naming import DescribeContext, Wording, lasting_name
from refrain.targeting.records import is_a_name, naming_facts
from refrain.targeting.rows import lasting_cells
from refrain.targeting.similarity import appearance_of
from refrain.targeting.surroundings import UNKEPT

_SITE_WIDE_LANDMARKS = ("navigation", "banner", "contentinfo", "complementary", "search")
_LONGEST_QUESTION = 240  # characters


@dataclass(frozen=True)
class TargetBuilder:
    """Builds targets with what is known at one step of the recording."""

    generaliser: Generaliser
    lexicon: Lexicon
    job_changes: Callable[[str], bool]  # says whether the job overwrites a text
    page_varies: bool  # the page depends on the run's values
    after_write: bool
    flow_reads: bool  # the flow reads values, so its pages may show another record each time

    @property
    def _parameteriser(self) -> Parameteriser:
        return self.generaliser.parameteriser

    def build(self, capture: ElementCapture, entry: Entry, *, primary: bool) -> tuple[Target, Evidence]:
        """`primary` says that this is the step's own target, and not where it drags to or what turns its page."""
        element = capture.element
        if element.pixels:
            key = element.cells[0].text if element.cells else ""
            target = Target(name=self._template(element.name), row=self._template(key), via="pixels")
            traits = "risky" if primary and entry.risk else ""
            return target, replace(element.pixels, of=target_digest(target), traits=traits)
        if entry.short_values and primary and not self._parameteriser.meant:
            parameteriser = Parameteriser(self._parameteriser.values, entry.short_values)
            builder = replace(self, generaliser=replace(self.generaliser, parameteriser=parameteriser))
            return builder.build(capture, entry, primary=primary)
        context = self._context(capture, entry, primary)
        described = self._describe(capture, entry, context, primary)
        plain, target = described.target, self._templates(described.target, context.address)
        is_selected_by_value = bool(template.names(target.css + target.xpath))
        is_a_record = bool(plain.row or plain.nth) or "{{" in target.name or is_selected_by_value
        is_placed = _is_placed(element, plain) and not is_selected_by_value
        all_traits = [self._traits(capture, entry, target, primary), *described.traits, "placed" * is_placed]
        needs_label = element.role == "radio" or (
            bool(plain.css or plain.xpath) and not plain.row and "labelled" in element.traits
        )
        has_label = is_placed and element.row_kind != "table" and is_a_label(element, context)
        evidence = replace(
            appearance_of(element),
            of=target_digest(target),
            traits=" ".join(filter(None, all_traits)),
            peers=self._peers(element, is_a_record or (entry.shows_choice and bool(element.cells))),
            heading=self._heading(element),
            full_name=element.alias if target.name == element.name and element.name in element.alias else "",
            parts=SEPARATOR.join(capture.parts),
            headers=SEPARATOR.join(capture.headers),
            total=capture.total,
        )
        if primary and entry.nth:
            near = self._pattern(element.near) if has_label and not (entry.shows_choice and element.cells) else ""
            return target, replace(evidence, peers="" if self.page_varies else evidence.peers, near=near)
        keys = key_cells(plain.row, element, described.traits) if plain.row else []
        is_fixed = "{{" not in (target.row or target.name) and not is_selected_by_value
        is_fixed = is_fixed and bool(plain.row or (plain.name and not entry.shows_choice))
        cells = self._other_cells(element, keys) if is_fixed and not entry.row else ""
        details = self._details(element, plain, entry) if is_fixed else ""
        is_labelled = (needs_label or has_label) and not (plain.near or is_selected_by_value)
        is_a_card = capture.on_a_board or (primary and entry.verb == "drag")
        may_move = is_selected_by_value or (is_a_card and "{{" in target.name + target.row)
        return target, replace(
            evidence,
            traits=f"{evidence.traits} namesakes".strip() if details else evidence.traits,  # `cells` says who it is
            near=self._pattern(element.near) if is_labelled else "",
            others="" if "{{" in target.name or not plain.name else self._lookalikes(capture),
            leads_to=self._leads_to(entry) if primary else "",
            key_column=keys[0].column if len(keys) == 1 else "",
            cells=details or cells,
            section="" if may_move else self._section(element, plain),
            dialog=self._pattern(element.dialog),
            about=self._about(element),
            record=self._record(element, entry) if not plain.row else "",
            asks=self._question(element, entry),
            choice=self._choice(element, entry),
            twins=str(described.twins or ""),
            errors=self._errors(entry) if primary else "",
        )

    def _template(self, shown: str) -> str:
        return template.join(self._parameteriser.label(shown))

    def _context(self, capture: ElementCapture, entry: Entry, primary: bool) -> DescribeContext:
        element, parameteriser = capture.element, self._parameteriser
        is_read = entry.verb == "get" and reads_its_text(
            entry.step.options.get("what", "text"), element.text, entry.read
        )
        reads_text = is_read or (entry.has(Trait.CHECKS) and element.role not in CONTROLS)
        address = _address(entry, primary)
        return DescribeContext(
            self.lexicon,
            lambda text: [parameteriser.values[name] for name in parameteriser.names_in(text)],
            self.job_changes,
            replace(address, name=template.render(address.name, {}), row=entry.row if primary else ""),
            reading=primary and reads_text,
            chooses=primary and entry.has(Trait.CHOOSES) and element.role not in TOGGLES,
            varies=entry.shows_choice,
            commits=primary and bool(entry.writes or entry.risk),
        )

    def _describe(self, capture: ElementCapture, entry: Entry, context: DescribeContext, primary: bool) -> Description:
        """Gives the target with the texts that the page showed. A value in the caller's selector is never lost."""
        element, address = capture.element, context.address
        in_selector = template.names(address.css + address.xpath)
        if primary and entry.nth:
            target = _by_position(capture, entry, context, as_said=bool(in_selector))
            extent = Extent.TEXT if same_label(target.name, element.text) else Extent.WORDS
            return Description(target, (extent,) if target.name and not same_label(target.name, element.name) else ())
        described = describe(capture, context)
        kept = self._templates(described.target, address)
        in_words = template.names(f"{kept.name} {kept.near} {kept.row} {kept.section}")
        is_plain = not (kept.nth or SEPARATOR in kept.row or "nth-" in kept.css)
        if not in_selector or (in_selector <= in_words and is_plain):
            return described
        name = tidy(element.name) if self.lexicon.meanings.is_generic(element.name) and not context.reading else ""
        target = Target(name=name, row=address.row, css=address.css, xpath=address.xpath)
        return Description(replace(target, role=lasting_role(capture, context, target)))

    def _templates(self, plain: Target, address: Target) -> Target:
        texts = {
            name: SEPARATOR.join(map(self._template, getattr(plain, name).split(SEPARATOR)))
            for name in ("name", "near", "row", "section")
        }
        css = plain.css if plain.css == address.css else template.escape(plain.css)
        return replace(plain, **texts, css=css, column=template.escape(plain.column))

    def _peers(self, element: Element, among_records: bool) -> str:
        """Keeps the labels around it that are the interface's own. One that may be a record's data is a `*`."""

        def is_data(label: str) -> bool:
            if among_records:
                return not self.lexicon.meanings.is_generic(label)
            pairs = map(" ".join, itertools.pairwise(label.split()))
            return bool(re.search(r"[\d@]", label)) or any(is_a_name(each, self.lexicon) for each in (label, *pairs))

        peers = [UNKEPT if is_data(peer) else peer for peer in element.peers]
        return SEPARATOR.join(peers) if set(peers) - {UNKEPT} else ""

    def _traits(self, capture: ElementCapture, entry: Entry, target: Target, primary: bool) -> str:
        element = capture.element
        # "Archive 3 items" is not "Archive 300 items", nor "Delete (3)" "Delete (300)".
        commits = bool(entry.risk) or (bool(entry.writes) and bool(re.search(r"\d \w", element.name)))
        counted = has_count(capture) and "{{" not in target.name and not commits
        numbered = without_counts(element.name) != element.name
        is_a_records_field = primary and self.page_varies and not self.after_write and bool(element.near)
        traits = {
            "wired": "wired" in element.traits,  # it had a listener
            "handled": "handled" in element.traits and entry.has(Trait.SUBMITS),  # its form had a listener
            "risky": primary and bool(entry.risk),  # the fence held it
            "soft": self.page_varies,  # its headings may be data
            "count": counted,  # a number in its name may change
            "numbered": numbered and not counted,  # a number in its name says which one it is
            "filled": primary and bool(entry.read.strip()),  # it was not empty when read
            "may-be-empty": is_a_records_field and bool(entry.read.strip()),  # another record may have nothing there
            "outside": "outside" in element.traits,  # it was a day of the month before or after its calendar's
            "unfolds": primary and "unfolds" in element.traits,  # the step opened its branch or section
            "overlay": bool(element.overlay),  # it stood in a floating box
            "tabled": element.row_kind == "table" and not target.row,  # it stood in a row that the target does not name
            "twinned": bool(capture.rivals and (target.css or target.xpath)),  # only its selector told it from others
            "whole": "whole" in capture.table_traits,  # no count on the page said that the table has more
            "unpaged": "unpaged" in capture.table_traits,  # nor did a pager
            "all-columns": "all-columns" in capture.table_traits,  # nor did the table hide columns that it counts
        }
        return " ".join(trait for trait, has in traits.items() if has)

    def _lookalikes(self, capture: ElementCapture) -> str:
        """Lists the controls that a missing target might heal to. They were there all along, so it must not."""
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
        """Lists cells that confirm the row, where its key was the recorder's guess."""
        if len(keys) != 1 or not keys[0].column:
            return ""
        lasting = lasting_cells(element, self.lexicon, self.job_changes)
        if self.lexicon.find("key_columns", keys[0].column):  # then only a namesake's other id can contradict it
            lasting = [cell for cell in lasting if self.lexicon.is_exactly("id_columns", cell.column)]
        others = [
            cell.text
            for cell in lasting
            if not (cell.own or cell.shared or cell.editable) and cell.column != keys[0].column
        ]
        return "" if any(map(self._parameteriser.mentions, others)) else SEPARATOR.join(others[:4])

    def _details(self, element: Element, plain: Target, entry: Entry) -> str:
        """Lists what tells the row's record from a namesake, for a step that does more than read it."""
        if entry.verb == "get" or entry.has(Trait.CHECKS):
            return ""
        details = telling_details(plain.row or plain.name, element, self.lexicon, self.job_changes)
        return SEPARATOR.join(text for text in details if not self._parameteriser.mentions(text))

    def _leads_to(self, entry: Entry) -> str:
        heading = entry.observation.page.heading
        went = entry.observation.page.url.partition("?")[0] != entry.observation.url_before.partition("?")[0]
        return self.generaliser.heading(tidy(heading), numbers=True) if went and not self.job_changes(heading) else ""

    def _pattern(self, shown: str) -> str:
        """Gives a pattern that the text will fit in later runs too, or "" if the job changes the text."""
        if not shown or self.job_changes(shown):
            return ""
        return self.generaliser.heading(tidy(shown), numbers=self.page_varies or self.after_write)

    def _section(self, element: Element, plain: Target) -> str:
        cells = [cell.text for cell in element.cells] if plain.row else []
        implied = [*cells, element.page.heading, element.dialog, element.name, plain.section]
        section = element.sections[0] if element.sections else ""
        return "" if any(same_label(section, text) for text in implied) else self._pattern(section)

    def _heading(self, element: Element) -> str:
        """A site's menus and search box are on every page, so for them the page's heading is no evidence."""
        navigates = element.role in ("link", "searchbox") or "opens" in element.traits or element.landmark == "search"
        is_site_wide = navigates and element.landmark in _SITE_WIDE_LANDMARKS
        if is_site_wide or self.lexicon.is_exactly("asks", element.page.heading):
            return ""
        return self._pattern(element.page.heading)

    def _about(self, element: Element) -> str:
        """Gives the name of the record that the page is about, from its headings."""
        if not self._heading(element):
            return ""
        for heading in element.page.headings:
            if names := self._parameteriser.names_in(tidy(heading)):
                return self.generaliser.heading(self._parameteriser.values[names[0]], numbers=False)
        outer = [name for name in element.sections[1:] if name != element.page.heading]
        records = [name for name in outer if is_a_name(name, self.lexicon)]
        return self._pattern(records[0]) if records and not self.page_varies else ""

    def _record(self, element: Element, entry: Entry) -> str:
        """Gives a labelled value that names the page's record, as "Order: {{ order }}".

        The value is a parameter's, or else one that is the same in every run.
        """
        if entry.verb == "get" or (element.href and not entry.writes):
            return ""
        facts = [each for each in element.page.facts if ": " not in tidy(each.column)]
        for fact in facts:
            names = self._parameteriser.names_in(fact.text)
            if names and not is_short(fact.text) and not self.job_changes(fact.text):
                return self.generaliser.literal(f"{tidy(fact.column)}: ") + " " + template.reference(names[0])
        if self.page_varies or self.after_write or self.flow_reads:
            return ""
        for fact in naming_facts(element, self.lexicon):
            if fact in facts and (value := self._pattern(fact.text)):
                return f"{self.generaliser.literal(tidy(fact.column))}: {value}"
        return ""

    def _question(self, element: Element, entry: Entry) -> str:
        """Gives what a dialog asks, if the step confirms a write in it."""
        confirms = element.dialog and (entry.writes or entry.risk)
        if not confirms or len(element.overlay) > _LONGEST_QUESTION or " " in element.form_fields:
            return ""
        pattern = self.generaliser.heading(element.overlay, numbers=False)
        if not (self.page_varies or self.after_write):
            return pattern
        return " * ".join(re.findall(r"\{\{ [^{}]+ \}\}", pattern))  # the rest may be the record's own data

    def _choice(self, element: Element, entry: Entry) -> str:
        """Gives the suggestion that Enter or Tab picked."""
        if entry.key not in ("Enter", "Tab") or not element.choice:
            return ""
        if self._parameteriser.mentions(element.value) and not self._parameteriser.mentions(element.choice):
            return ""  # the parameter only began the suggestion, so there is no knowing what should come
        pattern = self.generaliser.heading(element.choice, numbers=False)
        # The text around a parameter is its record's details. Only the punctuation between them will be the same.
        if around := re.fullmatch(r"(?s)(.*?)([^\w{]*\{\{.*\}\}\W*)(.*)", pattern):
            before, parameters, after = around.groups()
            return ("*" if before else "") + parameters + ("*" if after else "")
        return pattern

    def _errors(self, entry: Entry) -> str:
        """Lists the errors that showed although the step worked, which a replay then tolerates."""
        broken = [each for each in entry.observation.requests if is_outage(each)]
        broken += filter(is_unanswered, entry.observation.requests) if entry.verb == "get" else ()
        patterns = [self.generaliser.message(text) for text in entry.errors]
        patterns += [f"{each.method} {self.generaliser.address(each.url)}" for each in broken]
        return SEPARATOR.join(dict.fromkeys(filter(None, patterns)))


def _address(entry: Entry, primary: bool) -> Target:
    """Gives what the caller said. A selector in which the journal has masked something would find nothing."""
    address = (entry.address if primary else entry.partner_address) or Target()
    return Target() if MASK.search(address.css + address.xpath) and not entry.nth else address


def _is_placed(element: Element, plain: Target) -> bool:
    """Says whether it is a field that a number finds, which passes to a neighbour when the form gains a field."""
    is_numbered = bool(plain.nth) or bool(re.search(r"\d|:(?:first|last)|last\(|[+~]", plain.css + plain.xpath))
    return is_numbered and element.role in FIELDS | TOGGLES and not (element.role in TOGGLES and element.cells)


def _by_position(capture: ElementCapture, entry: Entry, context: DescribeContext, *, as_said: bool) -> Target:
    """Gives the target of a caller who used --nth, and so means "the first one", whichever that is."""
    element, address = capture.element, context.address
    is_data = lasting_name(capture, context, in_row=False) != Wording(tidy(element.name))
    is_counted = capture.count > 1 and capture.position >= 0
    if is_counted and element.name and not (context.reading or entry.row or as_said or is_data):
        position = capture.position - (capture.count + 1 if entry.nth < 0 else 0)
        return Target(element.role, tidy(element.name), nth=str(position))
    return replace(address, nth=str(entry.nth))

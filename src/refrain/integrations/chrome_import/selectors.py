"""Turns a Recorder step's selectors into one target. What an element says decides; its position is the last resort."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from refrain.flow import template
from refrain.flow.model import Target
from refrain.flow.parameterise import Parameteriser
from refrain.lexicon.text import same_label, squeeze

_ATTRIBUTE = re.compile(r"""\[\s*(role|name)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')\s*\]""")
_ROLES = {"image": "img", "none": "generic", "presentation": "generic"}  # Chrome's names that differ from Refrain's
_PARTS = ("generic", "img")  # the roles of what stands inside a button
_PRESSED = ("button", "link", "menuitem", "tab", "option")
_SHORTEST_START = 12  # the Recorder keeps only the start of a text that is longer than this
_COUNT_IN_BRACKETS = re.compile(r"(?<=\()\d{1,3}\+?(?=\))")
_COUNT_AT_AN_END = re.compile(r"(?<=[^\d\s#.,:/-] )\d{1,3}\+?$|^\d{1,3}\+?(?= \D)")


@dataclass(frozen=True)
class Link:
    """One selector of a chain. The next one is looked for inside what this one finds."""

    css: str = ""
    role: str = ""
    name: str = ""
    text: str = ""

    def __str__(self) -> str:
        if self.text:
            return f"text={_quoted(self.text + '*' * (len(self.text) >= _SHORTEST_START))}"
        name = f"[name={_quoted(self.name.replace('*', ''))}]" if self.name else ""
        return self.css or f"role={self.role or '*'}{name}"


Chain = tuple[Link, ...]


@dataclass(frozen=True)
class Selectors:
    """A step's alternatives, which all led to one element when it was recorded."""

    worded: Chain = ()  # by accessible names, or else by text
    structural: tuple[Chain, ...] = ()  # by CSS
    xpaths: tuple[str, ...] = ()
    says: str = ""  # its text, or the start of that
    frame: str = ""  # the link that leads to its frame

    @property
    def last_parts(self) -> list[str]:
        """What CSS and XPath say of the element itself, as `button.primary`."""
        bare = (re.sub(r"""\\.|"[^"]*"|'[^']*'""", "", each[-1].css).strip() for each in self.structural)
        return [*(re.split(r"[\s>+~]+", css)[-1] for css in bare), *(each.split("/")[-1] for each in self.xpaths)]

    @property
    def tag(self) -> str:
        return next((hit[0] for part in self.last_parts if (hit := re.match(r"[a-z][\w-]*", part))), "")

    @property
    def role(self) -> str:
        return self.worded[-1].role if self.worded else ""

    @property
    def text(self) -> str:
        return self.worded[-1].text if self.worded else ""

    def without_text(self) -> Selectors:
        """For a field, whose text is the value that it had at the time."""
        return replace(self, worded=()) if self.text and (self.structural or self.xpaths) else self

    def target(self, parameteriser: Parameteriser) -> Target | None:
        if not self.worded:
            return self._by_structure()

        def varied(text: str) -> str:
            written = template.join(parameteriser.label(text))
            return written if template.names(written) else ""

        *outer, last = self._without_parts()
        if _ends_in_a_part((*outer, last)) and (name := varied(outer[-1].name)):
            # A chain that ends in a part of a control gives the control, which has the name.
            return Target(name=name, css=self._joined((*outer[:-1], Link(), last)))
        row = ""
        if given := [link for link in outer if varied(link.name or link.text)]:
            # The element is in the record that a parameter names, and must not stay in the recorded one.
            names = sorted(template.names(varied(given[-1].name or given[-1].text)))
            outer, row = [link for link in outer if link not in given], " | ".join(map(template.reference, names))
        if name := varied(last.name or last.text):
            css = self._joined((*outer, Link())) if last.name or outer else ""
            return Target(_role(last), name, row=row, css=css)
        if last.name and not self._recounted((*outer, last)):
            return Target(_role(last), template.escape(last.name), row=row, css=self._joined((*outer, Link())))
        return Target(row=row, css=self._with_any_count((*outer, last)))

    def addresses(self) -> list[str]:
        """For a live session to try in turn. Once words have missed, a position could only find something else."""
        if self.worded:
            return [f"css={self._with_any_count(self._without_parts())}"]
        return [f"css={self._joined(each)}" for each in self.structural] + [
            f"xpath={each}" for each in self.xpaths if not self.frame
        ]

    def _without_parts(self) -> Chain:
        """A click that fell on the words of a named element, or on any part of a named button, is a click on that."""
        if not _ends_in_a_part(self.worded):
            return self.worded
        named = self.worded[-2]
        is_its_words = bool(self.says) and self.worded[-1].role == "generic" and same_label(named.name, self.says)
        return self.worded[:-1] if named.role in _PRESSED or is_its_words else self.worded

    def _with_any_count(self, chain: Chain) -> str:
        return " || ".join(filter(None, [self._joined(chain), self._recounted(chain)]))

    def _recounted(self, chain: Chain) -> str:
        """The chain for when a count in a name has changed. Since it may be no count, the CSS must then agree."""
        link, *inner = chain
        if not (self.structural and link.name) or any(each.name or each.role not in _PARTS for each in inner):
            return ""
        structure = self.structural[0]
        is_lasting = not re.search(r"\d|:", str(structure[-1])) and re.search(r"[#.\[]", str(structure[-1]))
        name = _COUNT_IN_BRACKETS.sub("*", plain := link.name.replace("*", ""))
        name = _COUNT_AT_AN_END.sub("*", name) if is_lasting else name
        if name == plain or not re.search(r"[^\W\d]", name):
            return ""
        return f"{self._joined(structure)} >> role={link.role or '*'}[name={_quoted(name)}]"

    def _by_structure(self) -> Target | None:
        # A selector can hold no expression, and so no way to write two braces.
        css = next((written for each in self.structural if "{{" not in (written := self._joined(each))), "")
        xpath = next((each for each in self.xpaths if "{{" not in each and not self.frame), "")
        return Target(css=css) if css else Target(xpath=xpath) if xpath else None

    def _joined(self, chain: Chain) -> str:
        return " >> ".join(filter(None, [self.frame, *map(str, chain)]))


def read_selectors(alternatives: Sequence[str | list[str]], frame: str = "") -> Selectors:
    written = [[each] if isinstance(each, str) else each for each in alternatives if each]
    xpaths = [each[0].removeprefix("xpath/").strip() for each in written if _is_xpath(each[0]) and not each[1:]]
    chains = [tuple(map(_link, each)) for each in written if not any(map(_is_xpath, each))]
    chains = [chain for chain in dict.fromkeys(chains) if Link() not in chain[:-1] and chain != (Link(),)]
    named = [chain for chain in chains if any(link.name for link in chain)]
    said = [chain for chain in chains if any(link.text for link in chain)]
    structural = [chain for chain in chains if all(link.css for link in chain)]
    by_role = [chain for chain in chains if any(link.role for link in chain) and not structural]
    worded = next(iter([*named, *said, *by_role]), ())
    if worded and worded[-1] == Link():  # a role that only Chrome knows, such as that of a label's text
        worded = (*worded[:-1], Link(role="generic"))
    return Selectors(worded, tuple(structural), tuple(filter(None, xpaths)), said[0][-1].text if said else "", frame)


def saying(target: Target, text: str) -> Target:
    """Narrows a target that has `css` to an element that says this text and no more."""
    return replace(target, css=f"{target.css} >> says={_quoted(text)}")


def _ends_in_a_part(chain: Chain) -> bool:
    """Whether it leads to a nameless span or icon in something that has a name."""
    return len(chain) > 1 and bool(chain[-2].name) and not chain[-1].name and chain[-1].role in _PARTS


def _is_xpath(selector: str) -> bool:
    return selector.startswith("xpath/")


def _link(selector: str) -> Link:
    kind, _, rest = selector.partition("/")
    match kind:
        case "aria":
            given = {hit[1]: re.sub(r"\\(.)", r"\1", hit[2] or hit[3] or "") for hit in _ATTRIBUTE.finditer(rest)}
            role = _ROLES.get(given.get("role", ""), given.get("role", ""))
            name = squeeze(given.get("name") or _ATTRIBUTE.sub("", rest))
            return Link(role=role if re.fullmatch("[a-z]+", role) else "", name=name)
        case "text":
            return Link(text=squeeze(rest))
    return Link((rest if kind == "pierce" else selector).strip())


def _role(link: Link) -> str:
    return "" if link.role in ("generic", "img") else link.role


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("{", r"\u007b")

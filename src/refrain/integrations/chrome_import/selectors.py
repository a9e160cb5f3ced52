"""Turns a Recorder step's selectors into one target for a flow, or into several for a live session to try."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from refrain.flow.model import Target

_ATTRIBUTE = re.compile(r"""\[\s*(role|name)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')\s*\]""")
_ROLES = {"image": "img"}  # Chrome's names that differ from ARIA's
_NO_ROLES = ("generic", "none", "presentation")


@dataclass(frozen=True)
class Selectors:
    """Holds the first selector of each kind. Only the end of a chain is kept, as all shadow roots are searched."""

    role: str = ""
    name: str = ""
    css: str = ""
    xpath: str = ""
    text: str = ""
    alone: bool = False  # whether role and name were enough, with no ancestor

    def target(self) -> Target | None:
        """Picks the best selector. The target's name is plain text, which the caller makes a template."""
        if self.name and self.alone:
            return Target(self.role, self.name)
        # A selector can hold no expression, and so no way to write two braces.
        if self.css and "{{" not in self.css:
            return Target(name=self.name, css=self.css)
        if self.xpath and "{{" not in self.xpath:
            return Target(name=self.name, xpath=self.xpath)
        return Target(self.role, self.name or self.text) if self.role or self.name or self.text else None

    def addresses(self) -> list[str]:
        name = re.sub(r'["\\]', r"\\\g<0>", self.name)
        forms = {
            f'role={self.role}[name="{name}"]': self.role and self.name and self.alone,
            f"css={self.css}": self.css,
            f"xpath={self.xpath}": self.xpath,
            f'label="{self.name}"': self.name,
            f'text="{self.name or self.text}"': self.name or self.text,
            f"role={self.role}": self.role and not self.name,
        }
        return [form for form, given in forms.items() if given]


def read_selectors(alternatives: Sequence[str | list[str]]) -> Selectors:
    found = Selectors()
    for chain in reversed([[each] if isinstance(each, str) else each for each in alternatives if each]):
        kind, _, rest = chain[-1].partition("/")
        match kind:
            case "aria":
                given = {hit[1]: re.sub(r"\\(.)", r"\1", hit[2] or hit[3] or "") for hit in _ATTRIBUTE.finditer(rest)}
                role = _ROLES.get(given.get("role", ""), given.get("role", ""))
                role = role if re.fullmatch("[a-z]+", role) and role not in _NO_ROLES else ""
                name = (given.get("name") or _ATTRIBUTE.sub("", rest)).strip()
                found = replace(found, role=role, name=name, alone=len(chain) == 1)
            case "xpath":
                found = replace(found, xpath=rest.strip()) if len(chain) == 1 else found
            case "text":
                found = replace(found, text=rest.strip())
            case _:
                found = replace(found, css=(rest if kind == "pierce" else chain[-1]).strip())
    return found

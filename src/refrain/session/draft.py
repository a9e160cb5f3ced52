"""Turns a command into the step that it stands for. The step then takes the same path as one from a file."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

from refrain.acting.binding import full_url
from refrain.credentials import MASK
from refrain.errors import Code, RefrainError
from refrain.flow import arguments, grammar, template
from refrain.flow.keys import key_name
from refrain.flow.model import Expect, Step, Target
from refrain.flow.parameterise import names_for
from refrain.flow.pattern import escape_stars
from refrain.flow.validate import check_combination
from refrain.flow.verbs import DESKTOP, Attribute, Kind, Trait, Value
from refrain.session import PIPED
from refrain.session.commands import Command
from refrain.session.options import shaped, timeout_of, without_credentials
from refrain.session.references import references_in, template_of
from refrain.session.selectors import as_target, parse_selector
from refrain.session.view import View
from refrain.settings import STEP_TIMEOUT
from refrain.surfaces.protocol import Selector
from refrain.targeting.bound import BoundTarget

_ROWS = "tr,[role=row],li,[role=listitem],article"


@dataclass(frozen=True)
class Draft:
    """A command as a step. Its target is still the caller's selector: the compiler words the flow's target later."""

    step: Step
    locator: Selector | None = None
    partner: Selector | None = None
    secret: bool = False  # its text is one, whatever field it goes into
    pixels: tuple[BoundTarget, ...] = ()  # in place of the locator and the partner
    references: tuple[str, ...] = ()  # as in `Entry`

    @property
    def acts(self) -> bool:
        """Whether the step may change anything. A `get` does when it turns a table's pages."""
        return not self.step.has(Trait.LOOKS) or self.partner is not None


def no_targets(target: Target) -> Selector:
    """For `bind`, which never meets a target in a command's step."""
    raise AssertionError("a command's step has a selector, not a target")


class Drafter:
    def __init__(
        self, values: Mapping[str, Any], params: Mapping[str, str], view: View, secrets: Collection[str] = ()
    ) -> None:
        self._values, self._params, self._view, self._secrets = values, params, view, secrets

    def draft(self, command: Command, url: str) -> Draft:
        """`url` is the current page's, which a relative address starts from."""
        draft = self._draft(command, url)
        check_combination(draft.step, Code.INVALID_INPUT)
        written = (command.text(name) for name in ("target", "row", "from", "to"))
        return replace(draft, references=tuple(each for text in written for each in references_in(text, self._values)))

    def _draft(self, command: Command, url: str) -> Draft:
        verb = command.spec.verb
        assert verb, f"{command.name} is no step"
        wait = timeout_of(command, 0)
        # A longer wait is part of the job; a shorter one is only impatience.
        step = Step(verb.name, timeout=f"{min(round(wait), 9999)}s" if wait > STEP_TIMEOUT else "")
        if verb.has(Trait.CHECKS):
            return self._check(command, step)
        if verb.has(Trait.TYPES) and (command.flag("stdin") or command.given.get("text") is None):
            return Draft(replace(step, values=(_piped(command),)), self.selector(command), secret=True)
        if verb.name == "scroll":
            return self._scroll(command, step)
        value = verb.value
        values = (
            tuple(self._value(value, text, command, url) for text in command.texts(value.argument)) if value else ()
        )
        options = {each.name: text for each in verb.attributes if (text := self._attribute(each, command))}
        step = replace(step, values=values, options=options)
        match verb.name:
            case "press":
                return Draft(step, Selector("the focused element", focus=True))
            case "drag":
                return self._drag(command, step)
            case "get":
                return self._get(command, step)
        return Draft(step, self.selector(command))

    def _value(self, value: Value, text: str, command: Command, url: str) -> str:
        if value.shape:
            return shaped(value.attribute, text, value.argument.upper())
        match value.kind:
            case Kind.URL:
                return self.url(text, url)
            case Kind.KEY:
                return key_name(text)
            case Kind.PATH:
                return self._path(text, command)
            case Kind.JSON:
                return arguments.mapped(text, self.template)
        return self.template(text)

    def _attribute(self, attribute: Attribute, command: Command) -> str:
        """Empty if the command does not give it."""
        name, key = attribute.name, attribute.name.replace("-", "_")
        text = command.text(key)
        if attribute.option and not attribute.option.value:
            return "true" if command.flag(key) else ""
        if attribute.shape and command.given.get(key) is not None:
            return shaped(name, text, "" if attribute.option else name.upper())
        if name == "into":
            return self.into(command).get(name, "")
        return self._path(text, command) if name == "save" and text else template.escape(text)

    def selector(self, command: Command) -> Selector | None:
        """The command's TARGET, narrowed by --row and --nth. With no TARGET, --row means the row itself."""
        return self._narrowed(command.given.get("target"), command)

    def _narrowed(self, written: str | None, command: Command) -> Selector | None:
        row, nth = self._row(command), int(shaped("nth", command.text("nth"))) if command.text("nth") else 0
        if written is None:
            if nth:
                raise _usage("--nth needs a target.", "Leave it out, or add one.")
            whole = Selector("", role="row") if command.surface == DESKTOP else Selector("", css=_ROWS)
            return replace(whole, row=row) if row else None
        selector = self._parsed(written)
        if selector.handle and nth:
            raise _usage(f"{selector.written} is one element, so --nth cannot choose.", "Leave out --nth.")
        return replace(selector, row=row, nth=nth)

    def _parsed(self, written: str) -> Selector:
        selector = parse_selector(written, lambda ref: self._view.part(ref).handle, self._values)
        used = template.names(template_of(written, self._values))
        if (selector.css or selector.xpath) and not used.isdisjoint(self._secrets):
            raise _usage("A secret cannot be put into CSS or an XPath.", "Use it in text=, label= or --row.")
        return selector

    def _row(self, command: Command) -> str:
        row = self.render(command.text("row"))
        if command.given.get("row") is not None and not row.strip():
            raise _usage("--row is empty.", "Give the text of one of the row's cells.")
        return row

    def template(self, text: str) -> str:
        if mask := MASK.search(text):
            hint = "Write {{ NAME }} for a secret or a parameter. Read a page's own value with `get --into NAME`."
            raise _usage(f"{mask[0]} is only a mask, and not the value that it hides.", hint)
        return template_of(text, self._values)

    def url(self, written: str, current: str = "") -> str:
        if without_credentials(written)[1]:
            raise _usage("A password in an address would be recorded.", "Give it to `open --http-credentials`.")
        if self.template(written).startswith("{{ "):
            return self.template(written)
        return self.template(
            urljoin(current, written) if re.match(r"[/?#]|\.\.?/", written) and current else full_url(written)
        )

    @property
    def given_values(self) -> list[str]:
        """The values of the job's parameters."""
        return list(self._params.values())

    def render(self, text: str) -> str:
        return template.render(self.template(text), self._values)

    def _path(self, written: str, command: Command) -> str:
        if names := names_for(written, self._params):
            return template.reference(names[0])
        text = self.template(written)
        if any(text == template.reference(name) for name in self._values if self._is_a_download(name)):
            return text
        portable = text.replace(os.sep, "/")
        if (found := re.fullmatch(r"\{\{ (\w+) \}\}(/.*)?", portable)) and found[1] in self._params:
            return portable
        folder = template.escape(os.path.join(command.folder, ""))
        return os.path.expanduser(text) if os.path.isabs(os.path.expanduser(text)) else folder + text

    def into(self, command: Command) -> dict[str, str]:
        name = command.text("into")
        if name and template.checked_variable(name) in self._params:
            raise _usage(f'"{name}" is already a parameter or a secret.', "Read it into another name.")
        if self._is_a_download(name):  # a later step may yet read that file by its path
            raise _usage(f'"{name}" already names a downloaded file.', "Use another name.")
        return {"into": name} if name else {}

    def _is_a_download(self, name: str) -> bool:
        value = self._values.get(name)
        return isinstance(value[0] if isinstance(value, list) and value else value, template.SavedPath)

    def _scroll(self, command: Command, step: Step) -> Draft:
        """Its arguments are told apart by their form, so that any of them can be left out."""
        options, target = dict[str, str](), None
        for word in filter(None, map(command.text, ("target", "direction", "pixels"))):
            kind = next(
                (name for name in ("direction", "pixels") if re.fullmatch(grammar.SHAPES[name].pattern, word)), ""
            )
            if kind in options:
                raise _usage(f'scroll has "{options[kind]}" already, so "{word}" is too many.', "Scroll twice.")
            if kind:
                options[kind] = word
            else:
                target = word if target is None else shaped("direction", word, "a direction")
        locator = self._narrowed(target, command)
        if locator is None or "pixels" in options:
            options.setdefault("direction", "down")
        return Draft(replace(step, options=options), locator)

    def _drag(self, command: Command, step: Step) -> Draft:
        if bool(command.text("to")) == bool(command.text("by")):
            raise _usage("drag needs one end.", "Give either a second target or --by DX,DY.")
        onto = self._parsed(command.text("to")) if command.text("to") else None
        return Draft(step, self._narrowed(command.text("from"), command), onto)

    def _get(self, command: Command, step: Step) -> Draft:
        what, locator = step.options["what"], self.selector(command)
        if step.values and (locator or command.text("next")):
            raise _usage("get reads either a file or the page.", "Leave out --file, or the target, --row and --next.")
        if not step.values and bool(locator) == (what in ("url", "title")):
            raise _usage(
                f"get {what} {'takes no' if locator else 'needs a'} target.", "As in `get text h1`, or `get url`."
            )
        if command.text("next") and what != "table":
            raise _usage("Only a table has a next page.", "Leave out --next.")
        if "partial" in step.options and what != "table":
            raise _usage("Only a table can be read in part.", "Leave out --partial.")
        turner = self._parsed(command.text("next")) if command.text("next") else None
        partner = as_target(turner) if turner and not turner.handle else None
        return Draft(replace(step, partner=partner), locator, turner)

    def _check(self, command: Command, step: Step) -> Draft:
        locator, text = self.selector(command), self.template(command.text("text"))
        if locator and locator.css.isdecimal():
            raise _usage("A flow never waits for a fixed time.", "Wait for what you expect: a target, --text or --url.")
        is_a_text = locator is not None and bool(locator.text) and not (text or locator.nth)
        if locator and is_a_text:
            text = template.escape(escape_stars(locator.text))
        if locator and (is_a_text or command.given.get("target") is None):
            locator = Selector("", row=locator.row) if locator.row else None
        expect = Expect(url=self.template(command.text("url")), text=text, gone=command.flag("gone"))
        if not (locator or expect.url or expect.text):
            raise _usage(f"{command.name} needs something to check.", "Give a target, --text, --url or --row.")
        return Draft(replace(step, expects=(expect,)), locator)


def _piped(command: Command) -> str:
    if command.flag("stdin") == (command.given.get("text") is not None):
        raise _usage(f"{command.name} needs one text.", "Give either TEXT, or --stdin for a secret.")
    if not (text := command.environment.get(PIPED, "").removesuffix("\n").removesuffix("\r")):
        raise _usage("Nothing came on standard input.", f"As in `pass shop | browser {command.name} TARGET --stdin`.")
    return template.escape(text)


def _usage(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)

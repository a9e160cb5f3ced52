"""Does an imported job once inside a recording session, which gives it evidence, effects and expectations."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refrain.errors import Code, Delivered, RefrainError
from refrain.flow import template
from refrain.flow.verbs import Trait
from refrain.integrations.chrome_import.convert import Conversion, ImportedStep
from refrain.session.hosts.embedded import EmbeddedSession
from refrain.vault import variable_for

Data = dict[str, Any]
_MISSES = (Code.NOT_FOUND, Code.AMBIGUOUS_TARGET, Code.INVALID_INPUT)


def learn(conversion: Conversion, opening: Data, folder: Path, environment: Mapping[str, str]) -> Data:
    """Runs the steps, and gives the data of `close`. `opening` holds options for `open`."""
    if conversion.lost:
        message = "\n".join(["Nothing was run, as the job would lack steps:", *(what for _, what in conversion.lost)])
        raise RefrainError(Code.INVALID_INPUT, message, "Remove them from the file, or import it without --learn.")
    for imported in conversion.carried:
        _refuse_references(imported)
    first, *rest = conversion.carried
    secrets = {variable_for(name): value for name, value in conversion.secrets.items()}
    session, wrote, current = EmbeddedSession("import", folder, {**environment, **secrets}), False, first
    try:
        declared = {"secret": tuple(conversion.secrets), "url": first.typed, **first.step.options}
        session.send("browser", "open", opening | declared).result()
        for current in rest:
            wrote |= bool(_take(session, current).get("writes"))
        return session.send("browser", "close", {}).result()
    except RefrainError as error:
        error.message = f"Step {current.number} of the recording: {error.message}"
        error.hint = " ".join([error.hint, *session.leave("a step of the import failed").result()]).strip()
        if error.code is Code.NEEDS_APPROVAL:
            # An approval is of no use here, as the session that asked for it has ended.
            with_flag = f"A person may add {error.flag}. The steps before this one would then run again."
            error.hint = with_flag if error.flag else "Import it without --learn."
            error.without_flag()
        if wrote:
            error.written = True
            error.delivered = Delivered.YES if error.delivered is Delivered.NO else error.delivered
        raise
    finally:
        session.leave("the import was stopped").result()


def _refuse_references(imported: ImportedStep) -> None:
    """Refuses recorded text like {{ name }}, which a session would replace with a value, or even with a secret."""
    is_secret = imported.step.values == (imported.typed,) and imported.step.has(Trait.TYPES)
    for text in ("" if is_secret else imported.typed, *(imported.selectors.addresses() if imported.selectors else ())):
        if template.from_command_line(text, re.findall(r"\w+", text)) != template.escape(text):
            message = f"Nothing was run: step {imported.number} has text of the form {{{{ name }}}}."
            raise RefrainError(Code.INVALID_INPUT, message, "Import it without --learn, which keeps it as text.")


def _take(session: EmbeddedSession, imported: ImportedStep) -> Data:
    step = imported.step
    given: Data = {**step.options, "timeout": step.timeout or None}
    if value := step.spec.value:
        given[value.argument] = imported.typed
    if step.has(Trait.CHECKS):
        (check,) = step.expects
        given |= {"text": check.text or None, "gone": check.gone, "nth": (check.target and check.target.nth) or None}
    data = _send_with_any_selector(
        session, step.verb, given, imported.selectors.addresses() if imported.selectors else []
    )
    if data.get("dialog"):
        message = f'The page asks "{data["dialog"]["text"]}", and the Recorder keeps no answer to that.'
        hint = 'Import it without --learn, and add <dialog answer="accept"/> after this step.'
        raise RefrainError(Code.DIALOG_OPEN, message, hint, delivered=Delivered.YES)
    for expect in () if step.has(Trait.CHECKS) else step.expects:
        try:
            session.send("browser", "expect", {"url": expect.url}).result()
        except RefrainError as error:
            error.delivered, error.written = Delivered.YES, bool(data.get("writes"))
            raise
        session.send("browser", "undo", {}).result()  # the step has mined its own
    return data


def _send_with_any_selector(session: EmbeddedSession, verb: str, given: Data, addresses: list[str]) -> Data:
    """Tries each selector in turn while nothing has been delivered. Only the first waits the whole timeout."""
    misses: list[RefrainError] = []
    for address in addresses or (None,):
        try:
            hurry = {"timeout": "500ms"} if misses else {}
            return session.send("browser", verb, given | {"target": address} | hurry).result()
        except RefrainError as error:
            if error.code not in _MISSES or error.delivered is not Delivered.NO:
                raise
            misses.append(error)
    raise misses[0]

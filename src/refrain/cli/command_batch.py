"""`browser batch` and `desktop batch`: several commands in one call, each taken as if it were typed alone."""

from __future__ import annotations

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from refrain.cli import render
from refrain.cli.parsing import Help, Parser
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.flow import command as command_line
from refrain.flow.verbs import Trait
from refrain.session import MOST_PIPED, PIPED
from refrain.session.commands import Command

MOST_COMMANDS = 200
_AS_JSON = 'Write it like [["fill", "@e4", "ops"], ["click", "@e6"]].'


def commands_of(batch: Command, parser: Parser) -> list[Command]:
    """Reads all of a batch's commands, so that a slip in the last one is found before the first is taken."""
    entries = _entries(batch)
    if not 0 < len(entries) <= MOST_COMMANDS:
        message = f"A batch has 1 to {MOST_COMMANDS} commands, and this one has {len(entries):,}."
        raise _usage(message, f'As in `{batch.surface} batch "fill @e4 ops" "click @e6"`.')
    commands = []
    for number, entry in enumerate(entries, 1):
        try:
            command = _parsed(entry, batch, parser)
            _check_place(command, is_first=number == 1, is_last=number == len(entries))
        except RefrainError as error:
            error.message = f"Command {number} is not valid, so none was run: {error.message}"
            raise
        commands.append(replace(command, more_follow=number < len(entries)))
    return commands


@dataclass(frozen=True)
class Outcome:
    """How far a batch came."""

    commands: Sequence[Command]
    results: list[render.Data]  # of the commands that were done
    error: RefrainError | None  # of the one after them

    def reply(self, page: str, lines: render.Lines, *, as_json: bool) -> render.Reply:
        """`page` lists the page that the batch has ended on, if no command has."""
        data = {"results": self.results} | ({"changes": page} if page else {})
        output, remarks = list[str](), list[str]()
        for command, result in zip(self.commands, _without_stopovers(self.results), strict=False):
            own_output, own_remarks = lines(result)
            output += own_output if self.error or not _is_no_news(command, result, own_output) else []
            remarks += own_remarks
        if page:
            output.append(page)
        elif not (output or self.error):
            output.append("ok")
        done = render.success(data, lambda _: (output, remarks), as_json=as_json)
        if not self.error:
            return done
        error = self._as_a_whole(self.error)
        if as_json:
            own = {"delivered": self.error.delivered, "data": self.error.data}
            error.data = data | {"failed": {"number": len(self.results) + 1} | {k: v for k, v in own.items() if v}}
            return render.failure(error, as_json=True)
        status, _, said = render.failure(error, as_json=False)
        return status, done[1], done[2] + said

    def _as_a_whole(self, error: RefrainError) -> RefrainError:
        """What the earlier commands have sent counts too, or a caller would think it safe to repeat the batch."""
        done = len(self.results)
        # Only the command's name is given, since its arguments may hold a password.
        message = f"Command {done + 1} of {len(self.commands)} ({self.commands[done].name}): {error.message}"
        earlier = (
            "Command 1 is done: do not repeat it." if done == 1 else f"The first {done} are done: do not repeat them."
        )
        later = "No later command was run." if self.commands[done + 1 :] else ""
        has_sent = any(each.name != "goal" and not each.has(Trait.LOOKS) for each in self.commands[:done])
        whole = RefrainError(
            error.code,
            message,
            " ".join(filter(None, (error.full_hint, earlier if done else "", later))),
            delivered=Delivered.YES if has_sent and error.delivered is Delivered.NO else error.delivered,
            written=error.written or any(each.get("writes") or each.get("verb") == "call" for each in self.results),
        )
        whole.data = error.data
        return whole


async def run(commands: Sequence[Command], execute: Callable[[Command], Awaitable[render.Data]]) -> Outcome:
    """Takes the commands in turn, up to the first that fails."""
    results = []
    try:
        for command in commands:
            results.append(await execute(command))
    except Exception as failure:
        return Outcome(commands, results, as_refrain_error(failure))
    return Outcome(commands, results, None)


def _is_no_news(command: Command, result: render.Data, output: Sequence[str]) -> bool:
    """Whether it only says that a step was taken, or names a ref's element, which its caller has read already."""
    is_by_ref = re.fullmatch(r"@?e\d+", str(command.given.get("target"))) is not None
    return (is_by_ref or output == ["ok"]) and result.keys() <= {"verb", "target", "notes"}


def _without_stopovers(results: Sequence[render.Data]) -> list[render.Data]:
    """Leaves out each address that a later command has left again, unless it was the first on another site."""
    last = max((at for at, each in enumerate(results) if "url" in each), default=0)
    return [
        {key: value for key, value in each.items() if not (at < last and "url_path" in each and key.startswith("url"))}
        for at, each in enumerate(results)
    ]


def _entries(batch: Command) -> Sequence[str | list[str]]:
    """Each command as a line, or as its words."""
    if batch.flag("stdin") == bool(batch.texts("command")):
        raise _usage("batch needs its commands.", "Give each as one quoted argument, or all of them with --stdin.")
    if not batch.flag("stdin"):
        return batch.texts("command")
    piped = batch.environment.get(PIPED, "")
    if len(piped.encode()) > MOST_PIPED:
        raise _usage(f"A batch has up to {MOST_PIPED:,} bytes.", "Split it.")
    if "\ufffd" in piped:
        raise _usage("What came on standard input is not UTF-8.", "Save it as UTF-8.")
    if not piped.lstrip().startswith("["):
        return [line for line in re.split(r"\r?\n", piped) if line.strip() and not line.lstrip().startswith("#")]
    try:
        entries: list[list[str]] = json.loads(piped)
    except (ValueError, RecursionError):
        raise _usage("What came on standard input starts like JSON, and is none.", _AS_JSON) from None
    if not all(isinstance(words, list) and all(isinstance(word, str) for word in words) for words in entries):
        raise _usage("In JSON, each command is a list of texts.", _AS_JSON)
    return entries


def _parsed(entry: str | list[str], batch: Command, parser: Parser) -> Command:
    words = _words_of(entry) if isinstance(entry, str) and entry.strip() else list(entry)
    if not "".join(words).strip() or "\0" in "".join(words):
        raise _usage("It is empty, or has a NUL in it.", "Leave that out.")
    environment = {name: text for name, text in batch.environment.items() if name != PIPED}
    try:
        command = parser.parse(words[1:] if words[0] == batch.surface else words, batch.folder, environment)
    except Help:
        raise _usage("It asks for help.", "Ask for that by itself.") from None
    if command.name in ("batch", "resume", "step"):
        raise _usage(f"`{command.name}` cannot be in a batch.", "Run it by itself.")
    if flag := next(filter(command.flag, ("json", "session", "stdin")), ""):
        hint = "Give the text itself, or '{{ NAME }}' for a secret." if flag == "stdin" else "Give it to `batch`."
        raise _usage(f"--{flag} is only for the batch as a whole.", hint)
    inherited = {name: batch.given[name] for name in ("timeout", "verbose") if not command.flag(name)}
    return replace(command, given={**command.given, **inherited})


def _words_of(line: str) -> list[str]:
    """Refuses quotes that are meant as text, as in O'Neil's or {"a":1}, since splitting would drop them unseen."""
    hint = "Put the whole text in the other kind of quotes, or give the commands as JSON with --stdin."
    if re.search(r"""\\['"]""", line):
        raise _usage("A backslash does not escape a quote here.", hint)
    words = command_line.split(line)
    for quoted in re.finditer(r"""(['"])(.*?)\1""", line, re.DOTALL):
        other = "'" if quoted[1] == '"' else '"'
        before, after = line[: quoted.start()][-1:].strip(), line[quoted.end() :][:1].strip()
        if quoted[2] != other and not (before in ("", "=", other) and after in ("", "]", other)):
            raise _usage("A quote inside a word would be lost.", hint)
    return words


def _check_place(command: Command, *, is_first: bool, is_last: bool) -> None:
    if command.name == "open" and not is_first:
        raise _usage("Only the first command can be `open`.", "Start another batch with it.")
    if command.name == "close" and not is_last:
        raise _usage("Only the last command can be `close`.", "Put the rest in another batch.")


def _usage(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)

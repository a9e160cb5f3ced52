"""Prints results and errors as JSON or as plain lines. It replaces control codes, which a page could put in a text."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from refrain.errors import RefrainError
from refrain.flow.verbs import VERBS
from refrain.vault import variable_for

Data = dict[str, Any]
Reply = tuple[int, str, str]  # exit status, output, error output
Lines = Callable[[Data], tuple[list[str], list[str]]]  # output, and remarks for the error stream

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_WHY_LINES = 6  # for each row: its place, the cause, a few candidates, and the page
_ROWS_TOLD = 20
_WRITES_TOLD = 3


def success(data: Data, lines: Lines, *, as_json: bool) -> Reply:
    if as_json:
        return 0, _json({"ok": True, "data": data}), ""
    output, remarks = lines(data)
    return 0, text(output), text(remarks)


def failure(error: RefrainError, *, as_json: bool) -> Reply:
    if as_json:
        return (
            error.exit_status,
            _json({"ok": False, "error": error.as_json()} | ({"data": error.data} if error.data else {})),
            "",
        )
    lines = [f"{error.code}: {error.message}"]
    if error.data and "counts" in error.data:
        lines += [*_batch(error.data), *_heals(error.data), *notes(error.data)]
    elif error.data and error.data.get("steps"):
        writes = [f"line {each['line']}: {each['what']} ({each['state']})" for each in error.data["writes"]]
        lines += [f"Writes so far: {'; '.join(writes) or 'none'}", *_heals(error.data), *notes(error.data)]
        lines += [f"Screenshot: {error.data['screenshot']}"] if "screenshot" in error.data else []
    return error.exit_status, "", text([*lines, f"Hint: {error.full_hint}"] if error.full_hint else lines)


def for_a_model(outcome: Data | RefrainError) -> str:
    """Words a result as a shell would show it. A model sees no exit status, so an error says whether to retry."""
    if isinstance(outcome, RefrainError):
        facts = outcome.as_json()
        return f"{failure(outcome, as_json=False)[2]}delivered: {facts['delivered']}; retry: {facts['retry']}"
    output, remarks = (replay_lines if "run" in outcome else session_lines)(outcome)
    return text([*output, *remarks]).rstrip() or "ok"


def tell(line: str) -> None:
    """Prints a line of progress at once, on the error stream."""
    sys.stderr.buffer.write(text([line]).encode())
    sys.stderr.flush()


def encoded(reply: Reply) -> tuple[int, bytes, bytes]:
    return reply[0], reply[1].encode(), reply[2].encode()


def session_lines(data: Data) -> tuple[list[str], list[str]]:
    if "snapshot" in data:
        return [f"url: {data['url']}", data["snapshot"]], []
    if "tabs" in data:
        return [f"{'*' if tab['current'] else ' '} {tab['id']} {tab['url']}" for tab in data["tabs"]], []
    if "windows" in data:
        return [
            f"{'*' if each['current'] else ' '} {each['id'] or 'dialog'} {each['title']}" for each in data["windows"]
        ], []
    if "apps" in data:
        return [f"{each['pid']} {each['name']}: {', '.join(each['windows'])}" for each in data["apps"]], []
    if "cells" in data:
        cells = (f"  {{{{ {name} }}}}: {text}" for name, text in data["cells"].items())
        return [f"Do the item {data['item']}, which is one of {data['items']:,}:", *cells], []
    if data.get("state") == "sealed":
        return [data["path"]], _sealed(data)
    if "verb" in data:
        return _step(data), notes(data)
    if "path" in data:
        return [
            data["path"],
            *(f"{each['mark']} at {each['at']}: {each['text']}" for each in data.get("marks", ())),
        ], notes(data)
    shown = {name: ", ".join(value) if isinstance(value, list) else value for name, value in data.items()}
    shown["dialog"] = data.get("dialog", {}).get("text")
    return [f"{name}: {value}" for name, value in shown.items() if value], []


def replay_lines(data: Data) -> tuple[list[str], list[str]]:
    if "counts" in data:
        return _batch(data), _heals(data) + notes(data)
    done, writes = sum(step["status"] == "done" for step in data["steps"]), len(data["writes"])
    lines = [f"done: {count(done, 'step')}, {count(writes, 'write')}"]
    if "skipped" in data:
        lines = [f"skipped the rest after {count(done, 'step')} and {count(writes, 'write')}: {data['skipped']}"]
    if "rehearsed" in data:
        lines = [f"rehearsed: {count(done, 'step')}, and stopped short of {data['rehearsed']}"]
    for name, value in data["outputs"].items():
        lines += [f"{name}:", *_value(value)] if isinstance(value, list) else [f"{name}: {_value(value)[0]}"]
    lines += [f"saved: {path}" for path in data.get("files", ())]
    return [*lines, data["path"]] if "path" in data else lines, _heals(data) + notes(data)


def heal_lines(data: Data) -> tuple[list[str], list[str]]:
    return [data["path"]], ["Healed." if data["changed"] else "It had this heal already."]


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {status}" for status, number in counts.items() if number)


def columns(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def _batch(data: Data) -> list[str]:
    undone = [row for row in data["rows"] if row["status"] in ("failed", "changed", "in doubt")]
    lines, noun = [], "row" if "rows_file" in data else "item"
    for row in undone[:_ROWS_TOLD]:
        which = f"{noun} {row['line']}" if row["line"] else f"an earlier {noun}"
        lines.append(f"{which} ({row['key']}): {row['status']}" + (f" as {row['id']}" if "id" in row else ""))
        why = row.get("why", "").splitlines()
        lines += [f"  {line}" for line in why[:_WHY_LINES]]
        lines += ["  ... (`refrain report` has the rest)"] if why[_WHY_LINES:] else []
    lines += [f"and {len(undone) - _ROWS_TOLD:,} more"] if undone[_ROWS_TOLD:] else []
    lines += [f"{name}: {_value(value)[0]}" for name, value in data["outputs"].items() if not isinstance(value, list)]
    lines += [f"skipped the rest: {data['skipped']}"] if "skipped" in data else []
    stops = Counter(_place_of_stop(row.get("why", "")) for row in data["rows"] if row["status"] == "rehearsed")
    lines += [f"{count(number, noun)} {place}" for place, number in stops.items()]
    lines += [f"{noun}s: {counted(data['counts']) or 'none'}"]
    return [*lines, *_result_files(data)]


def _place_of_stop(why: str) -> str:
    """Its `why` goes on to name the element, which may differ from row to row."""
    return why.partition(":")[0].lower()


def _result_files(data: Data) -> list[str]:
    return [f"{name.replace('_', '-')}: {data[name]}" for name in ("results", "write_back") if name in data]


def _heals(data: Data) -> list[str]:
    lines = []
    for heal in data["healed"]:
        lines.append(f"Healed line {heal['line']}: {heal['was']} is now {heal['now']}")
        lines.append(f"  differed: {'; '.join(heal['differed'])}")
        lines += [f"  matched: {', '.join(heal['matched'])}"] if heal["matched"] else []
        lines += [f"  not {each['element']}: {each['why_not']}" for each in heal["runners_up"][:2]]
    if "diff" in data:
        lines += [data["diff"].rstrip(), f"To keep this, run `refrain heal {data['run']}`."]
    return lines


def _step(data: Data) -> list[str]:
    if "value" in data:
        return _value(data["value"])
    past = VERBS[data["verb"]].past
    manner = ", ".join(f"{name}={text}" for name, text in data.get("manner", {}).items())
    lines = [f"{past} {data['target']}" + (f" ({manner})" if manner else "")] if past and "target" in data else []
    places = data | ({"url": data["url_path"]} if "url_path" in data else {})
    lines += [f"{name}: {places[name]}" for name in ("path", "tab", "url", "window", "vnc") if name in places]
    lines += ["the application has exited"] if "exited" in data else []
    lines += _writes(data.get("writes", ()))
    lines += [f"heading: {data['heading']}"] if "heading" in data else []
    for name, label in (("alerts", "alert"), ("errors", "error")):
        lines += [f"{label}: {text}" for text in data.get(name, ())]
    lines += [f"status: {text}" for text in data.get("messages", ()) if text not in data.get("drawn", ())]
    lines += [f"now shows: {' | '.join(data['drawn'])}"] if "drawn" in data else []
    if dialog := data.get("dialog"):
        lines.append(f'{dialog["kind"]} dialog: "{dialog["text"]}" (answer with `dialog accept` or `dialog dismiss`)')
    return [*lines, data["changes"]] if "changes" in data else lines or ["ok"]


def _writes(writes: Sequence[str]) -> list[str]:
    """A line for each of the first few, and for any that the server refused."""
    counts = Counter(writes)
    told = [each for at, each in enumerate(counts) if at < _WRITES_TOLD or re.search(r" [45]\d\d$", each)]
    lines = [f"wrote: {each}" + (f" ({counts[each]} times)" if counts[each] > 1 else "") for each in told]
    untold = len(writes) - sum(counts[each] for each in told)
    return [*lines, f"wrote: {untold} more, which --json lists"] if untold else lines


def _value(value: Any) -> list[str]:
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        return ["\t".join(map(str, cells)) for cells in (value[0], *(row.values() for row in value))]
    return [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)]


def _sealed(data: Data) -> list[str]:
    how = "Kept as interrupted, since it may lack steps" if data["interrupted"] else "Sealed"
    needs = [f"--set {name}=..." for name in data["params"]] + [f"${variable_for(name)}" for name in data["secrets"]]
    used, model = sum(bool(each["how"]) for each in data["escalations"]), data["model"]
    tokens = model["input_tokens"] + model["output_tokens"]
    vision = f"Vision: {count(used, 'look-up')}, {count(model['calls'], 'model call')}, {count(tokens, 'token')}."
    return [
        f"{how}: {count(data['steps'], 'step')}." + (f" A replay needs {', '.join(needs)}" if needs else ""),
        *(
            [f"Its loop has {count(data['items_left'], 'more item')}, which a replay does."]
            if data["items_left"]
            else []
        ),
        *([vision] if data["escalations"] else []),
        *notes(data),
    ]


def notes(data: Data) -> list[str]:
    return [f"Note: {note}" for note in data.get("notes", ())]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def text(lines: list[str]) -> str:
    return "".join(_CONTROL.sub("\ufffd", line.replace("\r\n", "\n")) + "\n" for line in lines)


def _json(envelope: Data) -> str:
    written = json.dumps(envelope, ensure_ascii=False, default=str)
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", written) + "\n"

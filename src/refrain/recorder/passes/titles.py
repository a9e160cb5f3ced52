"""Finds the window titles and headings that a job's next run will not see, because of what this run did."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from refrain.flow import command, template
from refrain.flow.verbs import DESKTOP, Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.recorder.entry import Entry
from refrain.targeting.parts import has_words

_EXTENSION = r"\.[A-Za-z]\w{0,7}"
_OPENING_KEYS = ("Control+o", "Control+O")
_ITEMS = ("cell", "row", "option", "treeitem")
_PROGRAMS = (".py", ".jar", ".exe", ".sh")


def replaced_titles(entries: list[Entry], params: Mapping[str, str]) -> Iterator[str]:
    """Yields each title that a later run will not find, because its window will show what this run has entered.

    That holds only for a document that the flow's command opens. The command then says which document it is, and the
    title is not needed for that. Opening or saving another file changes the title too, but not that of the next run.
    """
    documents: list[PurePath] = []
    title, window, typed = "", 0, list[str]()
    for entry in (each for each in entries if each.step.on == DESKTOP):
        shown = entry.observation.page.heading
        if entry.verb == "open":
            documents, typed = _documents(entry.step.options.get("command", ""), params), []
            title = ""
        if entry.has(Trait.TYPES) and (text := _new_title(entry, documents, params)):
            typed.append(text)
        if not (documents and shown) or (title and entry.observation.tab != window):
            continue
        if title and any(_is_titled(shown, text) and not has_words(title, text) for text in typed):
            yield title
        elif _names_one(title, documents) and not _names_one(shown, documents):
            documents = []  # the window has gone on to another document
        title, window = shown, entry.observation.tab


def restored_titles(entries: list[Entry], params: Mapping[str, str], lexicon: Lexicon) -> Iterator[str]:
    """Yields the title that an application starts with, if the job only opens a file by its path under it.

    An editor may start with the file that was last open, which is then the last run's.
    """
    title, files = "", list[PurePath]()
    for entry in (each for each in entries if each.step.on == DESKTOP):
        shown, element = entry.observation.page.heading, entry.element
        if entry.verb == "open":
            title, files = shown, []
        elif element and not (_says_open(element.dialog or element.name, lexicon) or entry.key in _OPENING_KEYS):
            title = ""
        elif entry.has(Trait.TYPES) and (file := PurePath(_rendered(entry.step.values[0], params))).is_absolute():
            files.append(file)
        if title and shown != title:
            yield from [title] if _names_one(shown, files) else ()
            title = ""


def last_record_titles(entries: list[Entry], params: Mapping[str, str], lexicon: Lexicon) -> Iterator[str]:
    """Yields the title that an application starts with, if all that the job does under it is to go to its own record.

    The application may start on the record that was last made or shown, which is then the last run's. A job that
    renames the first record, or makes a part of it, does depend on which one that is.
    """
    title, names, has_left = "", list[str](), False
    for entry in (each for each in entries if each.step.on == DESKTOP):
        shown, element = entry.observation.page.heading, entry.element
        if entry.verb == "open":
            title, names, has_left = shown, [], False
        elif element and entry.verb in ("click", "dblclick") and element.role in _ITEMS:
            names, has_left = [*names, element.name], True
        elif element and element.dialog:
            names += [_rendered(entry.step.values[0], params)] if entry.has(Trait.TYPES) else []
        elif not (has_left := _leaves_the_record(entry, lexicon)):
            title = ""
        if title and shown != title:
            yield from [title] if has_left and any(_has_instead(shown, name, title) for name in names if name) else ()
            title = ""


def _leaves_the_record(entry: Entry, lexicon: Lexicon) -> bool:
    if entry.key:
        return entry.key.casefold() == "control+n"
    label = entry.step.values[0].rpartition(">")[2] if entry.verb == "menu" else ""
    senses = lexicon.meanings.senses
    said = senses(label or (entry.element.name if entry.element else ""))
    is_a_part = any(word.startswith(("sub", "child")) for word in said)
    return bool(set(said) & set(senses("new open go jump"))) and not is_a_part


def _has_instead(title: str, name: str, earlier: str) -> bool:
    """Says whether a title is the earlier one with this name in place of another."""
    before, found, after = fold(title).partition(fold(name))
    other = re.fullmatch(f"{re.escape(before)}(.+){re.escape(after)}", fold(earlier))
    return bool(found and other) and has_words(title, name)


def empty_headings(entries: list[Entry], lexicon: Lexicon) -> Iterator[str]:
    """Yields a heading such as "No bills", if the job comes back to its page after a write and it is gone."""
    seen: dict[str, str] = {}  # by the page's address
    for entry in entries:
        page = entry.observation.page
        first = seen.setdefault(page.url, page.heading)
        if entry.writes and first != page.heading and lexicon.starts_with("negations", first):
            yield first


def _says_open(label: str, lexicon: Lexicon) -> bool:
    senses = lexicon.meanings.senses
    return bool(set(senses(label)) & set(senses("open load"))) and not set(senses(label)) & set(senses("save"))


def _names_one(title: str, documents: list[PurePath]) -> bool:
    return any(has_words(title, each.stem) for each in documents)


def _documents(written: str, params: Mapping[str, str]) -> list[PurePath]:
    words = (_rendered(word, params) for word in (command.words_of(written)[1:] if written else ()))
    files = (PurePath(word) for word in words if not re.match(r"-|\w+=", word))
    return [each for each in files if re.fullmatch(_EXTENSION, each.suffix) and each.suffix.lower() not in _PROGRAMS]


def _new_title(entry: Entry, documents: list[PurePath], params: Mapping[str, str]) -> str:
    """Gives the text that a step typed into a field of one line, unless it may be the name of a file."""
    field = entry.element
    if field is None or field.tag != "input":
        return ""
    text = _rendered(entry.step.values[0], params).strip()
    is_a_path = re.search(rf"^(?:[/~.\\]|\w:\\)|{_EXTENSION}$", text)
    held_the_file = any(fold(field.value) == fold(each.name) for each in documents)
    return "" if is_a_path or held_the_file else text


def _is_titled(title: str, text: str) -> bool:
    """An application that takes the text for a file's name adds an extension to it."""
    return has_words(title, text) and not re.search(re.escape(fold(text)) + _EXTENSION, fold(title))


def _rendered(written: str, params: Mapping[str, str]) -> str:
    """Gives "" for a text that holds a secret or something that was read."""
    return template.render(written, params) if template.names(written) <= params.keys() else ""

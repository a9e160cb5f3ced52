"""Makes private folders, reads and checks stored files, and writes a file either whole or not at all."""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import sys
import time
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.home import home

_KINDS = {int: "a number from 1", str: "text in quotes", bool: "true or false", list: "a [list]", dict: "a [table]"}
# Windows takes these for devices, with any ending (Microsoft's "Naming Files, Paths, and Namespaces").
_DEVICE = r"(?is)(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\..*)?"
_IN_USE_TIMEOUT = 3  # seconds
T = TypeVar("T")


def state_folder(*parts: str) -> Path:
    """Gives a folder under REFRAIN_HOME that only this user can enter, and makes it if need be."""
    folder = Path(home())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        folder /= part
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def checked_name(name: str, of: str) -> str:
    """Refuses a name of a session or profile that cannot safely be a file's name."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise RefrainError(
            Code.INVALID_INPUT, f'"{name}" cannot name a {of}.', "Use up to 64 letters, digits, '_', '.' and '-'."
        )
    if storable(name) != name:
        raise RefrainError(Code.INVALID_INPUT, f'"{name}" cannot name a {of} on Windows.', "Choose another name.")
    return name


def storable(path: str) -> str:
    """Gives a path as this system can store it. Only on Windows does that differ.

    There a device's name gets a "_" before it. A name also loses the dots and spaces at its end, as it would in
    silence, so that two paths to one file are seen to be one.
    """
    if sys.platform != "win32":
        return path

    def stored(found: re.Match[str]) -> str:
        name = found[0] if found[0] in (".", "..") else found[0].rstrip(". ") or "_"
        return f"_{name}" if re.fullmatch(_DEVICE, name) else name

    drive, rest = os.path.splitdrive(path)
    return drive + re.sub(r"[^/\\]+", stored, rest)


def when_free(use: Callable[[], T]) -> T:
    """Does something to a file, and on Windows waits a moment for whoever else has it open.

    There an open file can be neither deleted (Python's docs of `os.remove`) nor replaced, and one that is being
    replaced cannot be opened. Other runs read Refrain's files at any time, and virus scanners read each new one.
    """
    give_up = time.monotonic() + _IN_USE_TIMEOUT
    while sys.platform == "win32" and time.monotonic() < give_up:
        with suppress(PermissionError):
            return use()
        time.sleep(0.01)
    return use()


def remove(path: Path) -> None:
    """Deletes a file, if it is there."""
    when_free(lambda: path.unlink(missing_ok=True))


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yields a scratch path that then takes the place of `path`. Without `overwrite`, raises FileExistsError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        yield scratch
        if overwrite:
            when_free(lambda: os.replace(scratch, path))
        else:
            _claim(scratch, path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        remove(scratch)


def _claim(scratch: Path, path: Path) -> None:
    """Moves the scratch file into place only if nothing is there yet."""
    try:
        os.link(scratch, path)
    except FileExistsError:
        raise
    except OSError:  # a file system with no hard links
        path.touch(exist_ok=False)
        when_free(lambda: os.replace(scratch, path))


def write_atomically(path: Path, content: bytes, *, overwrite: bool = True, private: bool = False) -> None:
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.touch(0o600 if private else 0o666)
        if not private and path.exists():
            shutil.copymode(path, scratch)
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def check_destination(path: Path, *, overwrite: bool, hint: str = "Choose another --out.") -> None:
    """Raises unless a file can be written there. `overwrite` is the caller's --force."""
    if path.is_dir():
        raise RefrainError(Code.INVALID_INPUT, f"{path} is a folder.", "Name a file.")
    if os.path.lexists(path) and not overwrite:
        raise RefrainError(Code.INVALID_INPUT, f"{path} already exists.", hint, flag="--force")
    folder = next((parent for parent in path.parents if parent.exists()), Path(path.anchor))  # a drive may not exist
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise RefrainError(Code.INVALID_INPUT, f"Nothing can be written in {folder}.", "Choose another path.")
    if path.is_file():
        _check_replaceable(path)


def _check_replaceable(path: Path) -> None:
    # Only Windows locks an open file. Elsewhere, a spreadsheet would later save its old state over the new one.
    marks = (f"~${path.name}", f".~lock.{path.name}#") if path.suffix.lower() in (".xlsx", ".xlsm") else ()
    if mark := next((each for each in marks if os.path.lexists(path.with_name(each))), None):
        hint = f"Close it, or choose another path. If it is not open, delete {mark} beside it."
        raise RefrainError(Code.INVALID_INPUT, f"{path} is open in a spreadsheet.", hint)
    try:
        path.open("r+b").close()
    except OSError as error:
        hint = "Close it where it is open, make it writable, or choose another path."
        raise RefrainError(Code.INVALID_INPUT, f"{path} cannot be replaced: {error.strerror}.", hint) from None


def is_same_file(one: Path, other: Path) -> bool:
    """Neither needs to exist yet. Until both do, letter case is taken to count only where it usually does."""
    if one.exists() and other.exists():
        return one.samefile(other)
    first, second = os.path.realpath(one), os.path.realpath(other)
    return first.casefold() == second.casefold() if sys.platform in ("win32", "darwin") else first == second


def read_toml(path: Path, newest_format: int) -> dict[str, Any]:
    """Reads a file that people edit. A missing one gives an empty table."""
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    try:
        table = tomllib.loads(raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise RefrainError(Code.INVALID_INPUT, f"{path}: {error}", "Mend the file, and save it as UTF-8.") from None
    refuse_newer(path, table.get("format", 1), newest_format)
    return table


def check_table(where: str, table: Mapping[str, Any], kinds: Mapping[str, type]) -> None:
    """Refuses a key that is not among `kinds`, or whose value is of another kind."""
    for key, value in table.items():
        if key not in kinds:
            raise RefrainError(Code.INVALID_INPUT, f'{where}: "{key}" is not a setting.', did_you_mean(key, kinds))
        if type(value) is not kinds[key] or (type(value) is int and value < 1):
            message = f'{where}: "{key}" has the wrong type.'
            raise RefrainError(Code.INVALID_INPUT, message, f"Make it {_KINDS[kinds[key]]}.")


def read_record(path: Path, newest_format: int, hint: str) -> dict[str, Any]:
    """Reads a JSON file that Refrain itself wrote. `hint` says what to do if it is damaged."""
    try:
        record: dict[str, Any] = json.loads(when_free(path.read_bytes))
        refuse_newer(path, record["format"], newest_format)
    except (ValueError, KeyError, TypeError):
        raise RefrainError(Code.INVALID_INPUT, f"{path} is damaged.", hint) from None
    return record


def write_record(path: Path, record_format: int, record: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": record_format, **record}, default=str).encode(), private=True)


def refuse_newer(path: Path, found: object, newest: int) -> None:
    if not isinstance(found, int):
        raise RefrainError(Code.INVALID_INPUT, f"{path}: its format is not a number.", f"Write format = {newest}.")
    if not 1 <= found <= newest:
        raise RefrainError(
            Code.INVALID_INPUT, f"{path} has format {found}; this Refrain reads up to {newest}.", "Upgrade Refrain."
        )

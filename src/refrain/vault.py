"""Reads secrets, and masks them in everything that leaves the process."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refrain import log
from refrain.errors import Code, RefrainError
from refrain.home import home

_LONGEST = 16 * 1024
_REVEALING = 10  # this many characters from the start of a secret are masked even without the rest
_SHORT = 6  # a shorter secret is masked only as a whole word, or it would be found all over ordinary text


@dataclass(frozen=True)
class Secret:
    name: str
    value: str = field(repr=False)

    def __str__(self) -> str:
        return mask_of(self.name)


def mask_of(name: str) -> str:
    return f"[secret:{name}]"


def variable_for(name: str) -> str:
    return f"REFRAIN_SECRET_{name.upper()}"


def read_secret(name: str, environment: Mapping[str, str], host: str = "") -> Secret:
    """Reads from the environment, a file or the keyring. NAME@HOST is tried first, as many sites have a "password"."""
    variable, keys = variable_for(name), [f"{name}@{host}", name] if host else [name]
    value = environment.get(variable)
    if not value and (path := environment.get(f"{variable}_FILE")):
        value = _from_file(Path(path))
    for key in keys:
        path_at_home = Path(home(), "secrets", key)
        value = value or (_from_file(path_at_home) if path_at_home.exists() else _from_keyring(key))
    if value:
        return Secret(name, value)
    hint = f"Set {variable}, or {variable}_FILE to a file that holds it, or run `keyring set refrain {keys[0]}`."
    raise RefrainError(Code.INVALID_INPUT, f'The secret "{name}" has no value.', hint)


def _from_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(_LONGEST + 1)
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise RefrainError(Code.INVALID_INPUT, f"{path}: {cause}.", "It should hold the secret alone.") from None
    if not text or len(raw) > _LONGEST:
        raise RefrainError(Code.INVALID_INPUT, f"{path} is empty, or over 16 KiB.", "It should hold the secret alone.")
    return text


def _from_keyring(key: str) -> str | None:
    import keyring

    try:
        return keyring.get_password("refrain", key)
    except Exception:  # a server has no keyring, and each kind of locked one fails in its own way
        return None


class Vault:
    """The secrets of one session or run."""

    def __init__(self) -> None:
        self.secrets: dict[str, Secret] = {}
        self._masked: list[Secret] = []
        self._pattern: re.Pattern[str] | None = None
        log.mask_with(self)

    def add(self, secret: Secret, public_text: str = "") -> bool:
        """Keeps a secret, and says whether it will be masked.

        A plain short word that is already in `public_text` ("admin") is not: masking would point at it, and
        would turn every address that holds the word into one that holds the password.
        """
        self.secrets[secret.name] = secret
        value = secret.value
        if not value.strip() or (re.fullmatch(r"[a-z]{1,8}|\d{1,4}", value) and _whole(value).search(public_text)):
            return False
        self._masked = sorted([*self._masked, secret], key=lambda known: -len(known.value))
        spellings = "|".join(f"({_spellings(known.value)})" for known in self._masked)
        self._pattern = re.compile(rf"\[secret:\w+\]|{spellings}")
        return True

    def named(self, value: str) -> str | None:
        """Gives the name of the secret that has this value."""
        return next((name for name, secret in self.secrets.items() if secret.value == value), None)

    def holds(self, text: str) -> bool:
        return self.mask(text) != text

    def spellings_in(self, text: str) -> list[str]:
        """Lists the secrets that are in a text, spelled as they are there."""
        return list({hit[0] for hit in self._pattern.finditer(text) if hit.lastindex}) if self._pattern else []

    def mask(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda hit: str(self._masked[hit.lastindex - 1]) if hit.lastindex else hit[0], text)

    def mask_all(self, data: Any, skipped_keys: Collection[str] = ()) -> Any:
        """Masks every text in plain JSON data, except under `skipped_keys`."""
        if isinstance(data, str):
            return self.mask(data)
        if isinstance(data, list | tuple):
            return [self.mask_all(item, skipped_keys) for item in data]
        if isinstance(data, dict):
            return {
                key: item if key in skipped_keys else self.mask_all(item, skipped_keys) for key, item in data.items()
            }
        return data


def _whole(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(value)}(?!\w)")


def _spellings(value: str) -> str:
    """Matches the value as typed, URL-encoded, quoted with backslashes, or with its white space collapsed.

    A long one is also matched in another case, and cut short.
    """

    def spell(character: str) -> str:
        encoded = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
        if character.isspace():
            return rf"(?:\s|\+|(?i:{encoded}))?"
        quoted = "" if character.isalnum() else r"\\?"
        return f"(?:{quoted}{re.escape(character)}|(?i:{encoded}))"

    spelled = list(map(spell, value.strip()))
    if len(value) < _SHORT:
        return rf"(?<!\w){''.join(spelled)}(?!\w)"
    if len(spelled) <= _REVEALING:
        return "".join(spelled)
    if re.fullmatch(r"[a-z ]+", value[:_REVEALING], re.IGNORECASE):  # such a start may be an ordinary word
        return f"(?i:{''.join(spelled)})"
    start, optional_rest = spelled[:_REVEALING], [f"(?:{each})?" for each in spelled[_REVEALING:]]
    return f"(?i:{''.join(start + optional_rest)})"

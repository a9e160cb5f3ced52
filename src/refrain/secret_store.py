"""Reads a secret from the environment, a file or the keyring, and keeps one that is stored for a host to one port."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from refrain.errors import Code, RefrainError
from refrain.files import read_record, state_folder, write_atomically
from refrain.home import home
from refrain.vault import Secret, variable_for

FORMAT = 1  # of the record of a secret's port
KEYRING_TIMEOUT = 20  # seconds, in which a person can answer the keyring's prompt
KEYRING_TIMEOUT_WITH_FILE = 4  # seconds, where a file has the secret if the keyring does not
_LONGEST = 16 * 1024
_unanswered: list[Future[str | None]] = []  # the questions to the keyring that have timed out


class _Site(NamedTuple):
    host: str
    port: int


class _Place(NamedTuple):
    """Where a secret may be stored: in the file, or else in the keyring."""

    key: str
    file: Path | None = None


def read_secret(name: str, environment: Mapping[str, str], address: str = "") -> Secret:
    """`address` is that of the site which it is wanted for, since many sites have a secret called "password"."""
    variable, site = variable_for(name), _site_of(address)
    if value := environment.get(variable):
        return Secret(name, value)
    if path := environment.get(f"{variable}_FILE"):
        return Secret(name, _from_file(Path(path)))
    places, trouble = list(_places(name, site)), ""
    timeout = KEYRING_TIMEOUT_WITH_FILE if any(place.file for place in places) else KEYRING_TIMEOUT
    for key, file in places:
        if file:
            value = _from_file(file)
        elif not trouble:
            value, trouble = _from_keyring(key, timeout)
        if not value:
            continue
        if not site or key == name:
            return Secret(name, value)
        if is_for_host := key == f"{name}@{site.host}":
            _check_port(name, site)
        return Secret(name, value, address, has_no_port=is_for_host)
    key = places[0].key
    in_keyring = "unlock the keyring" if trouble else f"run `keyring set refrain {key}`"
    hint = f"Set {variable}, or {variable}_FILE to a file that holds it, or {in_keyring}."
    raise RefrainError(Code.INVALID_INPUT, f'The secret "{name}" has no value. {trouble}'.rstrip(), hint)


def file_to_store(name: str, address: str) -> Path | None:
    """Gives the file that would hold the secret for this site alone, or None if a file already has it for the site."""
    site = _site_of(address)
    for key, file in _places(name, site):
        if file and site and key == f"{name}@{site.host}":
            _check_port(name, site)
        if file:
            return None
    return Path(home(), "secrets", f"{name}@{site.host}_{site.port}".replace(":", "_") if site else name)


def bind_to_port(secret: Secret) -> None:
    """Call it before the secret is used. Raises if another port of its host has used it first."""
    if not (secret.has_no_port and (site := _site_of(secret.site))):
        return
    if _bound_port(secret.name, site) is None:
        state_folder("ports")
        record = json.dumps({"format": FORMAT, "port": site.port}).encode()
        with suppress(FileExistsError):  # another run was quicker
            write_atomically(_port_record(secret.name, site), record, overwrite=False, private=True)
    _check_port(secret.name, site)


def _site_of(address: str) -> _Site | None:
    parts = urlsplit(address)
    return _Site(parts.hostname, parts.port or (80 if parts.scheme == "http" else 443)) if parts.hostname else None


def _places(name: str, site: _Site | None) -> Iterator[_Place]:
    """Yields the places in the order that they count. The narrower key comes first, and a file before the keyring."""
    ranks = [[name]]
    if site:
        for_port, for_host = f"{name}@{site.host}:{site.port}", f"{name}@{site.host}"
        is_bound_here = _bound_port(name, site) == site.port  # then the two keys mean the same
        ranks[:0] = [[for_port, for_host]] if is_bound_here else [[for_port], [for_host]]
    for keys in ranks:
        for key in keys:
            # Windows allows no colon in a file's name.
            files = (Path(home(), "secrets", each) for each in (key, key.replace(":", "_")))
            if file := next(filter(Path.exists, files), None):
                yield _Place(key, file)
        yield from map(_Place, keys)


def _port_record(name: str, site: _Site) -> Path:
    """It is not beside the secret, whose folder may be mounted read-only."""
    return Path(home(), "ports", f"{name}@{quote(site.host)}.json")


def _bound_port(name: str, site: _Site) -> int | None:
    path = _port_record(name, site)
    return read_record(path, FORMAT, "Delete it.").get("port") if path.exists() else None


def _check_port(name: str, site: _Site) -> None:
    bound = _bound_port(name, site)
    is_upgrade = (bound, site.port) == (80, 443)  # the site has moved to HTTPS
    if bound not in (None, site.port) and not is_upgrade:
        key = f"{name}@{site.host}"
        raise RefrainError(
            Code.FORBIDDEN,
            f'The secret "{key}" belongs to port {bound}, which used it first, and not to port {site.port}.',
            f"Store this port's as {key}:{site.port}. If the site has moved, delete {_port_record(name, site)}.",
        )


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


def _from_keyring(key: str, timeout: float) -> tuple[str | None, str]:
    """Gives the value, or else a sentence on why the keyring could not tell.

    A locked Secret Service shows a prompt and waits for it with no time limit, also where nobody can see it
    (https://github.com/mitya57/secretstorage/issues/33). So the question is put in a thread that can be left behind.
    """
    import keyring.errors

    answer: Future[str | None] = Future()

    def ask() -> None:
        try:
            answer.set_result(keyring.get_password("refrain", key))
        except Exception as failure:
            answer.set_exception(failure)

    if all(each.done() for each in _unanswered):  # or its prompt is still open
        threading.Thread(target=ask, daemon=True).start()
        try:
            return answer.result(timeout), ""
        except TimeoutError:
            _unanswered.append(answer)
        except keyring.errors.KeyringLocked:
            return None, "The keyring is locked."
        except Exception:  # a server has no keyring, and each kind fails in its own way
            return None, ""
    return None, "The keyring does not answer, so it is probably locked."

"""Checks each request's Host, Origin, token and size before any route reads it."""

from __future__ import annotations

import base64
import hmac
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from refrain.errors import Code, RefrainError
from refrain.integrations.service.replies import refusal

MOST_BYTES = 4 * 1024 * 1024
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHORTEST = 16  # characters of a token that other machines can try
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'self';"
    " frame-ancestors 'none'",
}


@dataclass(frozen=True)
class Credentials:
    hosts: frozenset[str]
    token: str = field(repr=False)
    approver: str = field(repr=False)  # the approval page's password; if it is empty, nobody gets the page


def credentials_of(environment: Mapping[str, str], host: str, more_hosts: tuple[str, ...]) -> Credentials:
    token, approver = (environment.get(name, "") for name in ("REFRAIN_TOKEN", "REFRAIN_APPROVER_TOKEN"))
    hint = "Set it to a long random text, such as what `openssl rand -hex 24` prints."
    if not token:
        raise RefrainError(Code.INVALID_INPUT, "The service needs a token, and REFRAIN_TOKEN has none.", hint)
    if token == approver:
        raise RefrainError(Code.INVALID_INPUT, "REFRAIN_APPROVER_TOKEN must differ from REFRAIN_TOKEN.", hint)
    shortest = 1 if host in LOOPBACK and not more_hosts else _SHORTEST
    for name, text in (("REFRAIN_TOKEN", token), ("REFRAIN_APPROVER_TOKEN", approver)):
        if text and not re.fullmatch(r"[!-~]+", text):
            raise RefrainError(Code.INVALID_INPUT, f"{name} may hold only ASCII, and no spaces.", hint)
        if 0 < len(text) < shortest:
            raise RefrainError(Code.INVALID_INPUT, f"Beyond loopback, {name} needs {_SHORTEST} characters.", hint)
    if wrong := next((each for each in more_hosts if not re.fullmatch(r"[\w.-]+|[0-9a-f:]+", each)), None):
        raise RefrainError(Code.INVALID_INPUT, f'"{wrong}" is not a host.', "Give its name alone, with no port.")
    return Credentials(frozenset(each.lower() for each in (*LOOPBACK, host, *more_hosts)), token, approver)


class AuthMiddleware:
    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app, self._credentials = app, credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if refused := self._refusal(scope["path"], Headers(scope=scope)):
            return await refused(scope, receive, send_guarded)
        unread, size = list[Message](), 0
        while not unread or unread[-1].get("more_body"):
            unread.append(await receive())
            if (size := size + len(unread[-1].get("body", b""))) > MOST_BYTES:
                message = f"The body is over {MOST_BYTES >> 20} MiB."
                too_large = refusal(413, RefrainError(Code.LIMIT_REACHED, message, "Send the rows in several batches."))
                return await too_large(scope, receive, send_guarded)
        unread.reverse()

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if re.sub(r":\d+$", "", host).strip("[]") not in self._credentials.hosts:
            hint = "Start it with --allow-host NAME for each name that it goes by."
            return refusal(403, RefrainError(Code.FORBIDDEN, "The service does not answer to this Host.", hint))
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            hint = "Call it from a server. Behind a proxy, pass the Host header on."
            return refusal(403, RefrainError(Code.FORBIDDEN, "No other site's page may call the service.", hint))
        if path == "/health":
            return None
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if path == "/" or path.startswith("/approvals/"):
            if scheme.lower() == "basic" and _same(_password_in(offered), self._credentials.approver):
                return None
            hint = "Give REFRAIN_APPROVER_TOKEN as the password, with any name. The service must have been given one."
            challenge = 'Basic realm="Refrain approvals"'
        elif scheme.lower() == "bearer" and _same(offered.strip(), self._credentials.token):
            return None
        else:
            hint, challenge = "Send `Authorization: Bearer TOKEN`, with the service's REFRAIN_TOKEN.", "Bearer"
        error = RefrainError(Code.FORBIDDEN, "The token is missing or wrong.", hint)
        return refusal(401, error, {"WWW-Authenticate": challenge})


def _same(offered: str, token: str) -> bool:
    return bool(token) and hmac.compare_digest(offered.encode(), token.encode())


def _password_in(encoded: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(encoded).decode().partition(":")[2]
    return ""

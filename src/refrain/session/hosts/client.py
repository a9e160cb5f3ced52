"""Sends one command to a session's daemon. Every `browser` call pays for what this imports, so it imports little.

The channel is a Unix socket in a private folder, or a named pipe on Windows. Its address and a token are in a file
that only this user can read. A request is its length in four bytes, then NUL-separated fields; a reply is one
byte when the command is taken up, then the exit status, the output's length, the output, the error output and a NUL.
While a replay goes on, each further byte from the client stands for a Ctrl+C.
"""

import os
import sys

from refrain.home import home
from refrain.session import PIPED

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable

FORWARDED = "REFRAIN_"  # the daemon is told these variables, and no others
DESKTOP = "--from-desktop"  # marks a command line as one of `desktop`
REPLAY = "--from-refrain"  # marks a command line as one of `refrain`


class Unreachable(Exception):
    """No daemon took the command, so nothing was done."""


class Lost(Exception):
    """The daemon took the command and died. Nobody knows what was done, and it is never sent again."""


def session_name(argv: list[str]) -> str:
    words = argv[: argv.index("--")] if "--" in argv else argv
    name = os.environ.get("REFRAIN_SESSION") or "default"
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == "--session" or word.startswith("--session="):
            name = word.partition("=")[2] or following
    return name


def opens(argv: list[str], piped: str = "") -> bool:
    """Whether a glance shows that it starts with `open`. The parser finds the rarer ways to write that."""
    words = argv[1:] if argv[:1] == [DESKTOP] else argv
    if words[:1] == ["batch"]:
        return any(each.lstrip('[" \n').startswith(("open ", 'open"')) for each in (*words[1:], piped))
    return words[:1] == ["open"]


def replays(argv: list[str]) -> bool:
    """Whether the command takes steps of a flow."""
    return argv[:1] == [REPLAY] or argv[argv[:1] == [DESKTOP] :][:1] in (["resume"], ["step"])


def address_file(name: str) -> str:
    return os.path.join(home(), "sessions", name, "address")


def send(name: str, argv: list[str], piped: str = "") -> tuple[int, bytes, bytes]:
    try:
        with open(address_file(name), encoding="utf-8") as file:
            address, token = file.read().split("\n")
        channel = _connect(address)
    except (OSError, ValueError):
        raise Unreachable from None
    variables = [f"{key}={value}" for key, value in os.environ.items() if key.startswith(FORWARDED)]
    variables += [f"{PIPED}={piped}"] if piped else []
    request = "\0".join([token, os.getcwd(), str(len(argv)), *argv, *variables]).encode(errors="surrogatepass")
    reply, unsent = b"", len(request).to_bytes(4) + request
    restore = _pass_on_ctrl_c(channel) if replays(argv) else None
    try:
        while unsent:
            unsent = unsent[os.write(channel, unsent) :]
        while chunk := os.read(channel, 1 << 20):
            reply += chunk
    except OSError:
        pass  # a closed pipe is how a reply ends on Windows; a reply that was cut short shows below
    finally:
        if restore:
            restore()
        os.close(channel)
    if not reply:
        raise Unreachable  # it was closing or dying, and never took the command up
    if not reply.endswith(b"\0") or len(reply) < 7:
        raise Lost
    end = 6 + int.from_bytes(reply[2:6])
    return reply[1], reply[6:end], reply[end:-1]


def _pass_on_ctrl_c(channel: int) -> "Callable[[], object]":
    """Has the daemon stop its replay and say how it ended. A third Ctrl+C ends this process. Returns the undoing."""
    import signal

    from refrain.signals import FINISHING

    def first(*_: object) -> None:
        signal.signal(signal.SIGINT, second)
        os.write(channel, b"\3")
        print(FINISHING, file=sys.stderr)

    def second(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        os.write(channel, b"\3")

    before = signal.signal(signal.SIGINT, first)
    return lambda: signal.signal(signal.SIGINT, before)


def _connect(address: str) -> int:
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitNamedPipe(address, 5000)
        return os.open(address, os.O_RDWR | os.O_BINARY)
    import _socket  # `socket` would load enum and selectors, which takes longer than the rest of the call

    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.connect(address)
        return connection.detach()
    finally:
        connection.close()

"""The console entry points. A command for a running session is forwarded without loading anything else."""

import errno
import gc
import io
import os
import sys

from refrain.cli import DAEMON_MODULE
from refrain.session import MOST_PIPED
from refrain.session.hosts import client


def browser(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    piped = ""
    try:
        reply = _sent(argv, piped := _piped(argv))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as problem:
        from refrain.cli.session_commands import without_daemon

        reply = without_daemon(argv, piped, None if isinstance(problem, client.Unreachable) else problem)
    _finish(*reply)


def _sent(argv: list[str], piped: str) -> tuple[int, bytes, bytes]:
    name = client.session_name(argv)
    try:
        return client.send(name, argv, piped)
    except client.Unreachable:
        if not client.opens(argv, piped) or {"--help", "-h"} & set(argv):
            raise
    from refrain.session.hosts.spawn import start_and_send

    return start_and_send(name, argv, DAEMON_MODULE, piped)


def desktop(argv: list[str] | None = None) -> None:
    browser([client.DESKTOP, *(sys.argv[1:] if argv is None else argv)])


def _piped(argv: list[str]) -> str:
    if "--stdin" not in (argv[: argv.index("--")] if "--" in argv else argv) or sys.stdin is None:
        return ""
    if sys.stdin.isatty() and argv[argv[0] == client.DESKTOP] != "batch":
        import getpass

        return getpass.getpass("Secret: ")
    return sys.stdin.buffer.read(MOST_PIPED + 4).decode("utf-8-sig", "replace").replace("\0", "")


def refrain() -> None:
    if sys.argv[1:2] == ["browser"]:
        browser(sys.argv[2:])
    if sys.argv[1:2] == ["desktop"]:
        desktop(sys.argv[2:])
    for stream in (sys.stdout, sys.stderr):  # on Windows, a pipe or a file would get the ANSI code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from refrain.collector import collect_seldom

        collect_seldom()
        from refrain.cli.main import main
    except KeyboardInterrupt:
        sys.exit(130)
    _finish(*main(sys.argv[1:]))


def _finish(status: int, output: bytes, errors: bytes) -> None:
    """Prints and exits. Output is UTF-8 whatever the locale, as cron's locale is often plain ASCII."""
    for stream, content in ((sys.stderr, errors), (sys.stdout, output)):
        try:
            if stream and content:
                stream.flush()
                stream.buffer.write(content)
                stream.buffer.flush()
        except OSError as error:  # as after `| head`; Python would complain again on its way out
            # Windows reports a closed pipe as EINVAL (a comment in Python's subprocess.py, bpo-19612).
            if not isinstance(error, BrokenPipeError) and (sys.platform, error.errno) != ("win32", errno.EINVAL):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # or Python searches all objects for cycles on its way out
    sys.exit(status)

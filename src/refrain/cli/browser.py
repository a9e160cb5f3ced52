"""The `browser` command: as a session's daemon answers it, and where there is no daemon."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from refrain.cli import render
from refrain.cli.parsing import Help, Parser, wants_json
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.session import client, daemon
from refrain.session.live import Live
from refrain.session.place import Place
from refrain.session.verbs import EVERYWHERE, VERBS

PARSER = Parser(
    "browser",
    "Do a job in a browser, one command a step. It is always recorded, and `close` writes the flow.\n\n"
    'A TARGET is a ref from a snapshot (@e12), CSS, xpath=..., text=..., label=... or role=button[name="Save"].',
    VERBS,
    EVERYWHERE,
)


async def answer(live: Live, request: daemon.Request) -> render.Reply:
    as_json = wants_json(request.argv)
    try:
        data = await live.execute(PARSER.parse(request.argv, request.folder, request.environment))
        return render.success(data, render.session_lines, as_json=as_json)
    except Help as text:
        return 0, f"{text}\n", ""
    except Exception as failure:
        error = as_refrain_error(failure)
        error.message = live.vault.mask(error.message)
        return render.failure(error, as_json=as_json)


def without_daemon(argv: list[str], *, lost: bool) -> tuple[int, bytes, bytes]:
    as_json = wants_json(argv)
    try:
        if lost:
            raise client.Lost
        command, name = PARSER.parse(argv, Path.cwd(), os.environ), client.session_name(argv)
        if command.verb == "open":
            return daemon.start_and_send(name, argv, __name__)
        reply = render.success(Place(name).without_daemon(command), render.session_lines, as_json=as_json)
    except Help as text:
        reply = 0, f"{text}\n", ""
    except client.Lost:
        message = "The session's process died during this command, which may or may not have taken effect."
        hint = "Look at the site. `browser close` keeps the steps before this one as a draft."
        reply = render.failure(RefrainError(Code.IN_DOUBT, message, hint, delivered=Delivered.UNKNOWN), as_json=as_json)
    except KeyboardInterrupt:
        reply = 130, "", ""
    except Exception as failure:
        reply = render.failure(as_refrain_error(failure), as_json=as_json)
    return render.encoded(reply)


if __name__ == "__main__":
    daemon.serve(sys.argv[1], answer)

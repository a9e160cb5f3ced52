"""The entry point of a session's daemon: `python -m refrain.cli.host NAME`."""

import sys

from refrain.cli.session_commands import answer
from refrain.session.hosts.daemon import serve


def main(name: str) -> None:
    serve(name, answer)


if __name__ == "__main__":
    main(*sys.argv[1:])

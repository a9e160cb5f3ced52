"""A session's process: `python -m refrain.cli.host NAME SURFACE`. It gets the driver going before it loads the rest."""

import sys

from refrain.surfaces.web import head_start


def main(name: str, surface: str) -> None:
    if surface == "browser":
        head_start.start()
    from refrain.cli.browser import answer
    from refrain.session.daemon import serve

    serve(name, answer)


if __name__ == "__main__":
    main(*sys.argv[1:])

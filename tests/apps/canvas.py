"""An application drawn on one canvas, so that the DOM says nothing about it.

    site.serve(canvas.PAGES)
    url = site.url + canvas.path(lang="zh", theme="dark", scale=1.5, seed=3, remove=["delete:Bob"])

Options: `lang` (en, zh), `theme` (light, dark), `scale`, `font`, `seed` (0 is the plain layout; others move and reorder
things), `remove` (ids), `rows` (the table's keys), `owners=keys` (each key also stands in another row's second
column), `total` (the amount shown) and `note` (a line of extra text).
It posts each thing done to `/told`: an id such as `save` or `delete:Bob`, `submit:NAME|CITY`, or `drop:parcel>outbox`.
In the page, `targets()` gives each id's box and label, and `show(query)` redraws it with other options.
"""

from pathlib import Path
from urllib.parse import urlencode

WIDTH, HEIGHT = 900, 560  # at scale 1
PAGES = {
    "/canvas": '<body style="margin:0"><canvas tabindex=0 style="display:block;outline:0"></canvas><script src="/canvas.js"></script>',
    "/canvas.js": Path(__file__).with_name("canvas.js").read_text(encoding="utf-8"),
}


def query(**options) -> str:
    return urlencode({name: ",".join(value) if isinstance(value, list) else value for name, value in options.items()})


def path(**options) -> str:
    return f"/canvas?{query(**options)}"

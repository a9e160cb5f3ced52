"""Makes an application of a component library: a bundled page, a back end on loopback, and jobs that ask it.

Each job has a page, /NAME, and a table of its own, /api/NAME, so no job disturbs another. library.js is the client.

    GET /api/TABLE?q=WORD                       the rows that have this word
    POST /api/TABLE                             a new record, as JSON, or an uploaded file
    PATCH /api/TABLE/ID, DELETE /api/TABLE/ID   a change to a row

Every write that is accepted becomes a line of writes.jsonl.
"""

from __future__ import annotations

import email
import email.policy
import json
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from bench.field.job import Copy, Job, Values, shell

HERE = Path(__file__).resolve().parent
REACT = "react@19.3.1 react-dom@19.3.1"
VUE = "vue@3.5.48"
LATENCY = 0.15  # seconds for each answer, so that pages show their loading states
# Some libraries name fonts and pictures on other hosts.
ONLY_THIS_HOST = "font-src 'self' data:; img-src 'self' data: blob:; connect-src 'self'"

Row = dict[str, Any]
Steps = Sequence[Sequence[str]]


def bundle(home: Path, source: str, packages: str, *, title: str, lang: str = "en", head: str = "") -> None:
    """Builds apps/SOURCE into `home`. Tags in `head` can load files from /node_modules."""
    shutil.copy(HERE / "apps" / source, home)
    shutil.copy(HERE / "library.js", home)
    shell(f"npm install --prefix . --save-exact --ignore-scripts --no-audit --no-fund esbuild@0.28.2 {packages}", home)
    assets = " ".join(f"--loader:.{kind}=file" for kind in ("woff", "woff2", "ttf", "eot", "svg", "png"))
    options = "--bundle --minify --format=esm --jsx=automatic --log-level=error"
    shell(f"node_modules/.bin/esbuild {source} --outfile=built/page.js {options} {assets}", home)
    (home / "built" / "page.css").touch()
    (home / "index.html").write_text(
        f'<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>{title}</title>{head}'
        '<link rel="stylesheet" href="/built/page.css"><script type="module" src="/built/page.js"></script>'
        '<body><main id="app" style="padding: 24px"></main></body></html>',
        encoding="utf-8",
    )


def back_end(copy: Copy, tables: dict[str, Any], refusals: dict[str, tuple[int, str]]) -> None:
    """Starts the server. A write that has a key of `refusals` in its address or body gets that status and message."""
    (copy.data / "seed.json").write_text(json.dumps({"tables": tables, "refusals": refusals}))
    (copy.data / "writes.jsonl").touch()
    copy.start(sys.executable, "-m", "bench.field.library", copy.home, copy.data, str(copy.port), cwd=HERE.parents[1])


def writes(copy: Copy, table: str) -> list[Row]:
    """A new record is its fields. A change also has the row's `id`, and a deletion is `id` and `deleted`."""
    lines = map(json.loads, (copy.data / "writes.jsonl").read_text().splitlines())
    return [write for name, write in lines if name == table]


def writing(
    name: str,
    steps: Steps,
    *,
    stores: Callable[[Values], Row] = dict,
    record: Values,
    replays: Sequence[Values],
    refused: Sequence[Values],
) -> Job:
    """A job that makes one write. It is done if that is stored once, beside none but those of its other runs."""
    wanted = [stores(values) for values in (record, *replays)]

    def done(copy: Copy, values: Values, _outputs: dict[str, Any]) -> bool:
        stored = writes(copy, name)
        return stores(values) in stored and all(write in wanted and stored.count(write) == 1 for write in stored)

    return Job(name, f"/{name}", steps, done, record, replays, refused)


def reading(
    name: str,
    steps: Steps,
    *,
    columns: dict[str, str],
    rows: Callable[[Values], list[Row]],
    record: Values | None = None,
    replays: Sequence[Values] = ({},),
) -> Job:
    """A job that reads a table into the output `rows`, and writes nothing. `columns` gives each heading's field."""

    def done(copy: Copy, values: Values, outputs: dict[str, Any]) -> bool:
        read = [[row[heading] for heading in columns] for row in outputs["rows"]]
        wanted = [[str(row[field]) for field in columns.values()] for row in rows(values)]
        return read == wanted and not writes(copy, name)

    return Job(name, f"/{name}", steps, done, record or {}, replays)


def deletion(values: Values) -> Row:
    return {"id": values["id"], "deleted": True}


def attachments(copy: Copy, *names: str) -> None:
    """Puts files to upload into %data%."""
    for name in names:
        (copy.data / name).write_text(f"The text of {name}", encoding="utf-8")


def attachment(values: Values) -> Row:
    """What is stored when the value `file` is uploaded."""
    name = Path(values["file"]).name
    return {"file": name, "text": f"The text of {name}"}


def button(name: str) -> str:
    return f'role=button[name="{name}"]'


class Handler(SimpleHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path.startswith("/api/"):
            word = parse_qs(address.query).get("q", [""])[0].casefold()
            rows = self.server.tables[address.path.removeprefix("/api/")]
            self._answer(200, [row for row in rows if word in json.dumps(row, ensure_ascii=False).casefold()])
            return
        if "." not in address.path:
            self.path = "/index.html"
        super().do_GET()

    def do_POST(self) -> None:
        table, _, key = unquote(self.path).removeprefix("/api/").partition("/")
        fields = {"deleted": True} if self.command == "DELETE" else self._fields()
        write = {"id": key, **fields} if key else fields
        for word, (status, message) in self.server.refusals.items():
            if word in json.dumps(write, ensure_ascii=False):
                self._answer(status, {"ok": False, "message": message})
                return
        self.server.store(table, write)
        self._answer(200, {"ok": True})

    do_PATCH = do_DELETE = do_POST

    def end_headers(self) -> None:
        self.send_header("Content-Security-Policy", ONLY_THIS_HOST)
        super().end_headers()

    def _fields(self) -> Row:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers.get_content_maintype() != "multipart":
            return dict(json.loads(body))
        header = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = email.message_from_bytes(header + body, policy=email.policy.HTTP)
        part = next(part for part in form.iter_parts() if part.get_filename())
        return {"file": part.get_filename(), "text": part.get_payload(decode=True).decode()}

    def _answer(self, status: int, content: object) -> None:
        time.sleep(LATENCY)
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    def __init__(self, home: str, data: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), lambda *request: Handler(*request, directory=home))
        seed = json.loads((data / "seed.json").read_text())
        self.tables, self.refusals, self.log = seed["tables"], seed["refusals"], data / "writes.jsonl"

    def store(self, table: str, write: Row) -> None:
        with self.log.open("a") as log:
            log.write(json.dumps([table, write]) + "\n")
        if "id" in write:
            changed = (row | write if row["id"] == write["id"] else row for row in self.tables[table])
            self.tables[table] = [row for row in changed if not row.get("deleted")]


if __name__ == "__main__":
    Server(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])).serve_forever()

"""Times a snapshot of mousepad against pyatspi's walk of the same nodes: `python -m bench.desktop_snapshot`.

Both look at one running mousepad, in turns. pyatspi reads each showing node's states, role, name and extents, and a
field's text. The snapshot also matches windows, words elements, gives refs and writes its text.
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.apps.desktop import JOBS
from tests.surfaces.desktop.driver import Driver

ROUNDS = 40
PYATSPI = """
import sys, time, pyatspi

def walk(node):
    if not node.getState().contains(pyatspi.STATE_SHOWING) and node.getRole() != pyatspi.ROLE_PAGE_TAB:
        return 0
    facts = [node.getRole(), node.name, node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)]
    if facts[0] == pyatspi.ROLE_TEXT:
        facts.append(node.queryText().getText(0, -1))
    return 1 + sum(walk(child) for child in node if child)

app = next(each for each in pyatspi.Registry.getDesktop(0) if each.name == "mousepad")
for _ in sys.stdin:
    started = time.perf_counter()
    count = sum(map(walk, app))
    print(count, time.perf_counter() - started, flush=True)
"""


def compare(title, app, peer):
    ours, theirs = [], []
    for _ in range(ROUNDS + 1):
        started = time.perf_counter()
        app.snapshot()
        ours.append(time.perf_counter() - started)
        print(file=peer.stdin, flush=True)
        count, seconds = peer.stdout.readline().split()
        theirs.append(float(seconds))
    nodes = sum(node.role != "row" for tree in app.run(app.surface._app.access.roots()) for node in tree.walk())
    mine, other = (statistics.median(times[1:]) * 1000 for times in (ours, theirs))
    print(f"{title:24}Refrain {mine:6.1f} ms, {nodes} nodes    pyatspi {other:6.1f} ms, {count} nodes")


def main():
    with tempfile.TemporaryDirectory() as folder, Driver(JOBS["mousepad"].command, Path(folder)) as app:
        command, pipe = ["/usr/bin/python3", "-c", PYATSPI], subprocess.PIPE
        with subprocess.Popen(
            command, env=os.environ | app.surface.variables, stdin=pipe, stdout=pipe, text=True
        ) as peer:
            compare("its window", app, peer)
            app.do("menu", "File > Save As")
            compare("with Save As open", app, peer)
    print(f"Medians of {ROUNDS}; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()

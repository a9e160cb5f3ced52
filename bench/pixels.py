"""Remembers targets on one screenshot and looks for them on a changed one.

    python -m bench.pixels [canvas|django] [--seeds 9000:9030] [--verbose] [--dump FOLDER]

A look-up is right if its point hits the target, or if it refuses when the target is gone. It is wrong if it gives any
other point, or another text for a value. Between the two screenshots, things move, change their scale (0.8 to 2) and
their theme, and some are removed. `canvas` is the test application; `django` is the real Django admin.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from refrain.errors import RefrainError
from refrain.fallback_vision import Box, Screenshot, pixels
from tests.apps.django_admin import DjangoAdmin
from tests.apps.server import PASSWORD
from tests.fallback_vision.screenshots import Shot, open_camera

SCALES = (0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2)
ICONS = ("plus", "minus", "up", "down", "zoomIn", "zoomOut", "close")
BUTTONS = ("save", "saveAs", "open", "confirm", "proceed", "cancel", "submit", "help", "parcel", "outbox")

ADMIN_PAGES = ("", "auth/user/", "office/product/", "office/order/add/", "auth/user/add/", "office/product/2/change/")
# Every control that shows, by a name that holds from one load of the page to the next.
ADMIN_CONTROLS = """(hidden) => Object.fromEntries(
  [...document.querySelectorAll("a[href], button, input, textarea")].flatMap((each) => {
    const row = each.closest("tr")?.querySelector("th")?.textContent.trim() ?? "";
    const typed = each.matches("textarea, [type=text], [type=password], [type=number]");
    const words = typed || each.type === "checkbox" ? each.name || each.id : each.innerText || each.value || each.id;
    const name = [typed ? "field" : each.type === "checkbox" ? "tick box" : "link or button",
      each.closest("nav, header, [id]:not(a, input)")?.id, words.trim(), each.getAttribute("href"), row].join("|");
    const { x, y, width, height } = each.getBoundingClientRect();
    if (hidden.includes(name)) each.style.visibility = "hidden";
    const shows = each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    return shows && y + height < innerHeight ? [[name, [x, y, width, height]]] : [];
  }))"""


@dataclass(frozen=True)
class Case:
    group: str
    before: Shot
    after: Shot
    target: str
    other_row: str = ""  # the key that replaces the recorded one
    note: str = ""

    @property
    def wanted(self) -> str:
        return f"{self.target.split(':')[0]}:{self.other_row}" if self.other_row else self.target


def canvas_cases(camera, seeds):
    for seed in seeds:
        dice = random.Random(seed)
        common = {
            "lang": ("en", "zh")[seed % 2],
            "owners": "keys",
            "font": dice.choice(["DejaVu Sans", "DejaVu Serif"]),
        }
        first = {"scale": dice.choice((1, 1, *SCALES)), "theme": dice.choice(["light", "light", "dark"]), "seed": seed}
        second = {"scale": dice.choice(SCALES), "theme": dice.choice(["light", "dark"]), "seed": seed + 1000}
        before = camera.shot(**common, **first)
        keys = dice.sample([name.split(":")[1] for name in before.boxes if name.startswith("edit:")], 5)
        icons, buttons, plans = dice.sample(ICONS, 5), dice.sample(BUTTONS, 5), dice.sample(["basic", "plus"], 2)
        gone = [*icons[3:], *buttons[3:], f"delete:{keys[0]}", f"flag:{keys[1]}", f"choose:{plans[0]}"]
        density = 2 if second["scale"] <= 1 and dice.random() < 0.5 else 1
        after = camera.shot(
            density, **common, **second, total=dice.randrange(9, 9000), remove=[*gone, f"row:{keys[2]}"]
        )
        groups = {
            "button": buttons[:3],
            "icon": icons[:3],
            "in a row or card": [f"edit:{keys[0]}", f"delete:{keys[1]}", f"flag:{keys[3]}", f"choose:{plans[1]}"],
            "field": [dice.choice(["name", "city", "search"])],
            "value": ["total", f"amount:{keys[4]}"],
            "removed": [*gone, f"edit:{keys[2]}"],
        }
        note = f"seed {seed} {common['lang']} {first['scale']}->{second['scale']}@{density}"
        for group, targets in groups.items():
            yield from (Case(group, before, after, target, note=note) for target in targets)
        yield Case("another row", before, after, f"delete:{keys[3]}", keys[4], note)
        yield Case("removed", before, after, f"delete:{keys[3]}", keys[2], note)


def django_cases(camera, seeds):
    def shot(url, zoom, width, theme, hidden=()):
        page = camera.browser.new_page(
            viewport={"width": width, "height": 720}, device_scale_factor=zoom, color_scheme=theme, storage_state=state
        )
        page.goto(url)
        boxes = {name: Box(*box).scaled(zoom) for name, box in page.evaluate(ADMIN_CONTROLS, hidden).items()}
        screen = Screenshot(page.screenshot())  # at scale 1, so that the zoom has to be found out
        page.close()
        return Shot(screen, boxes, {})

    with tempfile.TemporaryDirectory() as folder, DjangoAdmin(Path(folder, "admin")) as admin:
        page = camera.browser.new_page()
        page.goto(admin.admin)
        page.fill("[name=username]", "ops")
        page.fill("[name=password]", PASSWORD)
        page.click("[type=submit]")
        page.wait_for_url(admin.admin)
        state = page.context.storage_state()
        for seed in seeds:
            dice, path = random.Random(seed), ADMIN_PAGES[seed % len(ADMIN_PAGES)]
            before = shot(admin.admin + path, dice.choice((1, 1, 1.25, 2)), 1280, "light")
            targets, zoom = dice.sample(sorted(before.boxes), 14), dice.choice(SCALES)
            width, theme = dice.randrange(1100, 1400), dice.choice(["light", "dark"])
            after = shot(admin.admin + path, zoom, width, theme, targets[:4])
            nameless = {row for _, _, words, _, row in (name.split("|") for name in targets[:4]) if words == row != ""}
            for target in targets:
                group = target.split("|")[0] if target in after.boxes else "removed"
                if group == "removed" or target.split("|")[-1] not in nameless:  # or nothing would name its row
                    yield Case(group, before, after, target, note=f"seed {seed} {zoom} {theme}")


def judge(case: Case, times: list[float]) -> tuple[str, str]:
    point_at = {"value": pixels.value_at, "field": pixels.field_at}.get(case.group, pixels.spot_at)
    try:
        screen = case.before.screen
        memory = pixels.remember(screen, point_at(screen, *case.before.boxes[case.target].centre))
    except RefrainError as error:
        return "refused", f"not remembered: {error.message}"
    memory = replace(memory, row=case.other_row or memory.row)
    screen, started = replace(case.after.screen), time.process_time()  # a copy, with nothing worked out yet
    try:
        spot = pixels.find(screen, memory)
    except RefrainError as error:
        return "refused" if case.wanted in case.after.boxes else "right", error.message
    finally:
        times.append(time.process_time() - started)
    box = case.after.boxes.get(case.wanted)
    hit = box and box.grown(1).holds(*spot.point)
    if hit and (case.group != "value" or spot.text == case.after.labels[case.wanted]):
        return "right", ""
    return "wrong", f"{case.after.under(spot)} {spot.text!r} for {memory}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("screens", nargs="?", default="canvas", choices=["canvas", "django"])
    parser.add_argument("--seeds", default="9000:9030", type=lambda text: range(*map(int, text.split(":"))))
    parser.add_argument("--verbose", action="store_true", help="print each look-up that was not right")
    parser.add_argument("--dump", type=Path, help="save the screens of those look-ups here")
    options = parser.parse_args()
    tally, times = defaultdict(Counter), []
    with open_camera() as camera:
        for case in {"canvas": canvas_cases, "django": django_cases}[options.screens](camera, options.seeds):
            verdict, why = judge(case, times)
            tally[case.group][verdict] += 1
            if verdict == "wrong" or (verdict != "right" and options.verbose):
                print(f"{verdict}: {case.note} {case.wanted}: {why}", flush=True)
            if verdict != "right" and options.dump:
                pixels.dump(case.before.screen, options.dump, f"{case.note}-before")
                pixels.dump(case.after.screen, options.dump, f"{case.note}-after")
    total = sum(tally.values(), Counter())
    for group, counts in {**tally, "all": total}.items():
        print(f"{group:18} {counts['right']:4} right {counts['refused']:4} refused {counts['wrong']:4} wrong")
    print(f"CPU seconds a look-up: median {statistics.median(times):.2f}, longest {max(times):.2f}")
    return int(total["wrong"] > 0 or total["right"] < 0.9 * total.total())


if __name__ == "__main__":
    sys.exit(main())

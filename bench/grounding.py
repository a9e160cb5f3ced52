"""Measures how well the configured vision model finds described targets on the canvas application.

    python -m bench.grounding [--count 40] [--seed 1]

Each look-up makes one to six calls with one image each, which a hosted model charges for. It is right if its point hits
the target, or if it refuses when the target was removed. Answers pass the same checks as in a recording.
"""

import argparse
import random
import sys
import time
from collections import Counter

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.chat import Chat
from refrain.fallback_vision.model import locate
from refrain.settings import load_settings
from tests.fallback_vision.screenshots import open_camera

# None is a label that OCR alone would find. {row} is the key of a row.
TARGETS = {
    "zoomIn": "the magnifier with a plus in it",
    "zoomOut": "the magnifier with a minus in it",
    "up": "the arrow that points up",
    "down": "the arrow that points down",
    "close": "the cross that closes",
    "plus": "the plain plus sign",
    "save": "the blue button in the top toolbar",
    "help": "the link at the top right",
    "submit": "the button under the form's fields",
    "city": "where the town goes",
    "flag:{row}": "the flag icon in the row of {row}",
    "delete:{row}": "the button that removes the record in the row of {row}",
}


def look_ups(camera, count, seed):
    """Every fourth target is removed, so that the right answer is none."""
    dice = random.Random(seed)
    for number in range(count):
        options = {"lang": dice.choice(["en", "zh"]), "theme": dice.choice(["light", "dark"])}
        options |= {"scale": dice.choice([0.8, 1, 1.25, 1.5]), "seed": dice.randrange(1, 10**6)}
        density, target = dice.choice([1, 2]), dice.choice(sorted(TARGETS))
        rows = [name.split(":")[1] for name in camera.shot(density, **options).boxes if name.startswith("edit:")]
        row = dice.choice(rows)
        description, target = TARGETS[target].format(row=row), target.format(row=row)
        yield camera.shot(density, **options, remove=[target] if number % 4 == 3 else []), target, description


def judge(chat, shot, target, description) -> tuple[str, str]:
    purpose = "fill" if target == "city" else "click"
    try:
        spot = locate(chat, shot.screen, description, is_secret=None, purpose=purpose)
    except RefrainError as error:
        if error.code is not Code.NOT_FOUND:
            return "failed", f"{error.message} {error.hint}"
        return "refused" if target in shot.boxes else "right", error.message
    return "right" if shot.under(spot) == target else "wrong", f"{shot.under(spot) or spot.text!r} at {spot.box}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    try:
        chat = Chat(load_settings().model, budget=6 * options.count)
    except RefrainError as error:
        parser.error(f"{error.message} {error.hint}")
    tally, started = {"present": Counter(), "removed": Counter()}, time.monotonic()
    with open_camera() as camera:
        for shot, target, description in look_ups(camera, options.count, options.seed):
            verdict, why = judge(chat, shot, target, description)
            group = "present" if target in shot.boxes else "removed"
            tally[group][verdict] += 1
            print(f"{verdict}: {target} ({group}): {why}", flush=True)
            if verdict == "failed" and not chat.usage.output_tokens:
                return 1  # the endpoint has never answered
    for group, counts in tally.items():
        print(group, *(f"{counts[verdict]:4} {verdict}" for verdict in ("right", "refused", "wrong", "failed")))
    used, took = chat.usage, time.monotonic() - started
    print(f"{used.calls} calls, {used.input_tokens} tokens in, {used.output_tokens} out, {took:.0f} s")
    return int(any(counts["wrong"] or counts["failed"] for counts in tally.values()))


if __name__ == "__main__":
    sys.exit(main())

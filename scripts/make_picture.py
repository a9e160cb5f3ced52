"""Makes docs/run.png, the README's picture: `.venv/bin/python scripts/make_picture.py`.

It records and replays a refund on the demo's shop with the real commands. The left half is the end of what they
printed, and the right half is the run's HTML report. The one edit is that the temporary folder is cut from paths.
"""

import html
import io
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from refrain.cli.demo.site import Shop
from refrain.settings import load_settings
from refrain.surfaces.web.discovery import find_browser

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "run.png"
SIZE = {"width": 1300, "height": 712}
SCROLLED_OFF = (
    "browser open $SHOP --out refund.xml --set order=A-1042 --secret password --viewport 760x280",
    "browser fill label=User ops",
    "browser fill label=Password '{{ password }}'",
    "browser click 'role=button[name=\"Sign in\"]'",
    "browser goal 'Refund the order'",
)
SHOWN = (
    "browser click text=Open --row A-1042",
    "browser fill label=Reason Damaged",
    "browser click text=Refund --allow-irreversible",
    "browser close",
    "refrain replay refund.xml --set order=A-1043 --allow-irreversible",
    "refrain report --out report.html",
)
STYLE = """
body { margin: 0; padding: 14px; height: 100vh; box-sizing: border-box; display: flex; gap: 14px; background: #dde3ea }
section:first-child { flex: 1.04 }
section { flex: 1; display: flex; flex-direction: column; min-width: 0; border-radius: 9px; overflow: hidden }
header { font: 600 15px system-ui, sans-serif; padding: 8px 16px; background: #39414d; color: #fff }
pre { flex: 1; margin: 0; padding: 14px 16px; background: #14181f; color: #a9b4c2; white-space: pre-wrap;
      font: 13px/1.68 "DejaVu Sans Mono", monospace }
b { display: block; color: #fff } b::before { content: "$ "; color: #56d364 }
pre > * + b { margin-top: .75em } samp { font: inherit; display: block } .replay + samp { color: #56d364 }
iframe { flex: 1; border: 0; background: #fff; zoom: .6 }
"""


def run_job(folder: Path) -> list[tuple[str, str]]:
    """Runs the job in `folder`, and returns each shown command with what it printed."""
    with Shop() as shop:
        environment = os.environ | {"REFRAIN_HOME": str(folder / "home"), "REFRAIN_SECRET_PASSWORD": shop.password}

        def run(line: str) -> str:
            program, *arguments = shlex.split(line)
            command = [str(Path(sys.executable).with_name(program)), *arguments]
            done = subprocess.run(
                command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            if done.returncode:
                sys.exit(f"{line}\n{done.stdout}")
            return done.stdout

        for line in SCROLLED_OFF:
            run(line.replace("$SHOP", shop.url))
        return [(line, run(line)) for line in SHOWN]


def compose(transcript: list[tuple[str, str]], report: str) -> str:
    """Returns a page with the terminal beside the report."""
    terminal = "".join(
        f'<b class="{line.split()[1]}">{html.escape(line)}</b><samp>{html.escape(printed)}</samp>'
        for line, printed in transcript
    )
    return (
        f"<!doctype html><style>{STYLE}</style>"
        f"<section><header>Do the job once, then replay it</header><pre>{terminal}</pre></section>"
        f'<section><header>The replay\'s report</header><iframe srcdoc="{html.escape(report)}"></iframe></section>'
    )


def photograph(page_html: str) -> bytes:
    with sync_playwright() as playwright:
        executable = find_browser(load_settings().browser, playwright.chromium.executable_path)
        browser = playwright.chromium.launch(executable_path=executable.path)
        page = browser.new_page(viewport=SIZE, device_scale_factor=1.5)
        page.set_content(page_html)
        return page.screenshot()


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        transcript = run_job(folder)
        page_html = compose(transcript, (folder / "report.html").read_text(encoding="utf-8"))
    picture = Image.open(io.BytesIO(photograph(page_html.replace(f"{folder}{os.sep}", ""))))
    picture.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)
    print(PICTURE)


if __name__ == "__main__":
    main()

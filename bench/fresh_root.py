"""Runs deploy/install in a fresh Debian root, and then uses what it installed, as the container's user.

    sudo python -m bench.fresh_root [--root FOLDER]

It needs debootstrap. A folder that holds a root already is used as it is. Nothing is mounted outside a namespace of
each command's own.
"""

import argparse
import json
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.shell import eventually
from tests.support.site import Site
from tests.surfaces.desktop.test_flows import NOTES

SOURCE = Path(__file__).parents[1]
# As the Dockerfile sets them.
IMAGE = ("REFRAIN_HOME=/data/home", "REFRAIN_SANDBOX=0", "LANG=C.UTF-8", "HOME=/home/refrain")
MOUNTS = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$@"'


def within(root: Path, *command: str, user: str = "refrain") -> list[str]:
    clean = ("env", "-i", "-C", "/data" if user == "refrain" else "/", "PATH=/usr/local/bin:/usr/sbin:/usr/bin")
    entering = (str(root), f"--userspec={user}:{user}", str(root))
    return ["unshare", "--mount", "sh", "-c", MOUNTS, *entering, *clean, *(IMAGE * (user == "refrain")), *command]


def run(root: Path, *command: str, user: str = "refrain") -> str:
    done = subprocess.run(within(root, *command, user=user), capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


def install(root: Path) -> None:
    if not (root / "etc/debian_version").exists():
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True, capture_output=True)
    shutil.rmtree(source := root / "source", ignore_errors=True)
    source.mkdir()
    sent = [line[1:] for line in (SOURCE / ".dockerignore").read_text().splitlines() if line.startswith("!")]
    subprocess.run(["cp", "-r", *sent, source], cwd=SOURCE, check=True)
    # Whatever stands between this machine and PyPI stands before the root too.
    shutil.copy(ssl.get_default_verify_paths().cafile, source / "trusted.pem")
    run(root, "PIP_CERT=/source/trusted.pem", "/source/deploy/install", "mousepad", user="root")
    shutil.rmtree(source)


def use(root: Path) -> dict[str, object]:
    checks = json.loads(run(root, "refrain", "doctor", "--json"))["data"]["checks"]
    seen: dict[str, object] = {"doctor": {each["check"]: each["ok"] for each in checks}}
    seen["demo"] = json.loads(run(root, "refrain", "demo", "--json"))["data"]["orders"]["A-1043"]["reason"]
    shutil.copy(SOURCE / "recordings/edit-note.xml", root / "data")
    (root / "data/note.txt").unlink(missing_ok=True)
    with Site() as site:
        site.serve(NOTES)
        run(root, "refrain", "replay", "edit-note.xml", "--base-url", site.url, "--set", "line=七 boxes")
        assert "Stock: 七 boxes" in site.posts[0][1]
    seen["desktop_replay"] = True
    opened = json.loads(run(root, "desktop", "open", "mousepad --disable-server", "--virtual", "--vnc", "--json"))
    try:
        host, port = opened["data"]["vnc"].partition(",")[0].split(":")
        with socket.create_connection((host, int(port)), 10) as viewer:
            seen["vnc"] = viewer.recv(12).decode().strip()
    finally:
        run(root, "desktop", "close", "--discard")
    seen["cjk_fonts"] = len(list((root / "usr/share/fonts").rglob("*CJK*")))
    assert subprocess.run(within(root, "refrain-healthy"), capture_output=True).returncode == 1
    service = subprocess.Popen(within(root, "REFRAIN_TOKEN=only-for-this-check", "tini", "-s", "refrain", "serve"))
    try:
        eventually(lambda: subprocess.run(within(root, "refrain-healthy"), capture_output=True).returncode == 0, 60)
    finally:
        service.terminate()
    return seen | {"healthy": True, "service_exit": service.wait()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        root, started = parser.parse_args().root or Path(folder, "root"), time.monotonic()
        install(root)
        size = subprocess.run(["du", "-sxm", root], capture_output=True, text=True).stdout.split()[0]
        print(json.dumps({"install_seconds": round(time.monotonic() - started), "megabytes": int(size)}), flush=True)
        print(json.dumps(use(root)))


if __name__ == "__main__":
    main()

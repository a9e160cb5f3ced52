"""The real DokuWiki, from Debian's package, served by PHP. What it did is read from its data folder."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.apps.server import CACHE, PASSWORD, Server

UNPACKED = CACHE / "dokuwiki"
PACKAGES = "dokuwiki libjs-jquery libjs-jquery-ui libjs-jquery-cookie libphp-simplepie php-geshi php-phpseclib php-random-compat"
ROUTER = """<?php
usleep(random_int(0, (int) (getenv('WIKI_DELAY') * 1000000)));
return false;
"""


def unpack():
    """Unpacks the packages without installing them, and points their absolute paths into the folder."""
    shutil.rmtree(UNPACKED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as downloads:
        if subprocess.run(["apt-cache", "show", "dokuwiki"], capture_output=True).returncode and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", *PACKAGES.split()],
            cwd=downloads,
            check=True,
        )
        for package in sorted(Path(downloads).glob("*.deb")):
            subprocess.run(["dpkg", "-x", package, UNPACKED], check=True)
            if package.name.startswith("dokuwiki"):  # it has links where two of its libraries go
                for library in ("phpseclib", "random_compat"):
                    (UNPACKED / "usr/share/php" / library).unlink(missing_ok=True)
    for link in [path for path in UNPACKED.rglob("*") if path.is_symlink() and path.readlink().is_absolute()]:
        target = UNPACKED / link.readlink().relative_to("/")
        link.unlink()
        link.symlink_to(os.path.relpath(target, link.parent))
    (UNPACKED / "ready").touch()


class DokuWiki(Server):
    def __init__(self, folder, *, delay=0.0):
        root = folder / "root"
        shutil.copytree(UNPACKED, root, symlinks=True)
        code, conf, self.data = root / "usr/share/dokuwiki", root / "etc/dokuwiki", root / "var/lib/dokuwiki/data"
        for source in [*code.rglob("*.php"), *conf.glob("*.php"), *(root / "var/lib/dokuwiki/lib").rglob("*.php")]:
            if source.is_file() and not source.is_symlink():
                text = original = source.read_bytes()
                for path in (b"/usr/share/", b"/etc/dokuwiki", b"/var/lib/dokuwiki"):
                    text = text.replace(b"'" + path, b"'" + bytes(root) + path).replace(
                        b'"' + path, b'"' + bytes(root) + path
                    )
                if text != original:
                    source.write_bytes(text)
        settings = {
            "title": "Handbook",
            "useacl": 1,
            "superuser": "@admin",
            "updatecheck": 0,
            "savedir": str(self.data),
        }
        (conf / "local.php").write_text(
            "<?php\n" + "".join(f"$conf[{key!r}] = {value!r};\n" for key, value in settings.items())
        )
        user = f"ops:{hashlib.md5(PASSWORD.encode()).hexdigest()}:Operations:ops@example.com:admin,user\n"
        for name, text in (("users.auth.php", user), ("acl.auth.php", "* @ALL 1\n* @user 16\n")):
            (conf / name).unlink(missing_ok=True)
            (conf / name).write_text(text)
        (folder / "router.php").write_text(ROUTER)
        php = [
            "php",
            "-d",
            f"include_path=.:{root}/usr/share/php",
            "-d",
            "display_errors=0",
            "-d",
            "opcache.enable_cli=1",
        ]
        env = os.environ | {"WIKI_DELAY": str(delay), "PHP_CLI_SERVER_WORKERS": "6"}
        self.start([*php, "-S", "127.0.0.1:PORT", "-t", code, folder / "router.php"], folder / "log", env)

    def page(self, name):
        return (self.data / "pages" / f"{name}.txt").read_text(encoding="utf-8")

    def write_page(self, name, text):
        (self.data / "pages" / f"{name}.txt").write_text(text, encoding="utf-8")

    def media(self, name):
        return (self.data / "media" / name).read_bytes()

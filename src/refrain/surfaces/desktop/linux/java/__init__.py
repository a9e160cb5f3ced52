"""Builds the few Java classes that start the ATK wrapper in an application and keep it from doing harm there."""

from __future__ import annotations

import hashlib
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from refrain.files import state_folder

_SOURCES = sorted(Path(__file__).parent.glob("*.java"))
_JAVAC = ("-XX:TieredStopAtLevel=1", "-m", "jdk.compiler/com.sun.tools.javac.Main", "--release", "8", "-proc:none")
_TIMEOUT = 60  # seconds; it takes about one


def compiled_classes(java: Path, wrapper: Path) -> Path | None:
    """Returns the folder of the classes, which are compiled once for each wrapper. None says that they cannot be.

    No JDK is needed: Debian's and Ubuntu's JREs, from Java 11 on, hold the compiler as a module.
    """
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in (wrapper, *_SOURCES))).hexdigest()
    classes = state_folder("cache") / f"java-{digest[:16]}"
    if not classes.is_dir():
        # The rename fails if another run has been quicker.
        with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryDirectory(dir=classes.parent) as draft:
            command: list[str | Path] = [java, *_JAVAC, "-cp", wrapper, "-d", f"{draft}/classes", *_SOURCES]
            subprocess.run(command, env={"LC_ALL": "C.UTF-8"}, capture_output=True, check=True, timeout=_TIMEOUT)
            Path(draft, "classes").rename(classes)
    return classes if classes.is_dir() else None

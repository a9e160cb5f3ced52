"""Switches on each toolkit's bridge to AT-SPI in the programs that Refrain starts, and says which ones are missing."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from refrain.surfaces.desktop.linux.java import compiled_classes

# Qt, Chromium and Firefox build no accessibility tree unless they are asked to.
_SWITCHES = dict.fromkeys(("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY"), "1")
_OFF_SWITCHES = ("NO_AT_BRIDGE", "GTK_A11Y")
_JAVA_OPTIONS = "JAVA_TOOL_OPTIONS"
_JAVA_PROPERTY = "-Djavax.accessibility.assistive_technologies"
_JAVA_WRAPPER = "usr/share/java/java-atk-wrapper.jar"
_JAVA_LIBRARY = "usr/lib/*/jni/libatk-wrapper.so"
_JAVA_MODULES = "usr/lib/jvm/*/lib/modules"  # of Java 9 and later
_UNGUARDED = "Java's bridge can deadlock a program, since no Java here has the compiler module; install default-jre"
# For each toolkit whose bridge is a package of its own: a file of the toolkit, a file of the bridge, and that package.
_SEPARATE = {
    "Java": ("usr/lib/jvm/*/lib/libawt_xawt.so", _JAVA_LIBRARY, "libatk-wrapper-java-jni"),
    "LibreOffice": (
        "usr/lib/libreoffice/program/soffice",
        "usr/lib/libreoffice/program/libvclplug_gtk3lo.so",
        "libreoffice-gtk3",
    ),
}


def with_bridges(environment: Mapping[str, str], root: Path = Path("/")) -> dict[str, str]:
    switched = {name: value for name, value in environment.items() if name not in _OFF_SWITCHES} | _SWITCHES
    options = switched.get(_JAVA_OPTIONS, "")
    # Java does not start if it is told to load a bridge that is not there.
    if _JAVA_PROPERTY not in options and _has_java_bridge(root):
        switched[_JAVA_OPTIONS] = f"{options} {_java_options(root)}".strip()
    return switched


def has_own_java_bridge(environment: Mapping[str, str]) -> bool:
    return "RefrainBridge" in environment.get(_JAVA_OPTIONS, "")


def missing_bridges(root: Path = Path("/")) -> list[str]:
    """Names the package that each installed toolkit lacks, in Debian's and Ubuntu's layout."""
    missing = [
        f"{toolkit} shows no controls without the package {package}"
        for toolkit, (own_file, bridge_file, package) in _SEPARATE.items()
        if _has(root, own_file) and not _has(root, bridge_file)
    ]
    return [*missing, _UNGUARDED] if _has_java_bridge(root) and not _own_classes(root) else missing


def _java_options(root: Path) -> str:
    classes, wrapper = _own_classes(root), root / _JAVA_WRAPPER
    path, starter = (f"{classes}:{wrapper}", "RefrainBridge") if classes else (wrapper, "AtkWrapper")
    # Java adds this folder to its own. A Java that came with the application would not find the library otherwise.
    library = f"-Dsun.boot.library.path={min(root.glob(_JAVA_LIBRARY)).parent}"
    return f'"-Xbootclasspath/a:{path}" {library} {_JAVA_PROPERTY}=org.GNOME.Accessibility.{starter}'


def _own_classes(root: Path) -> Path | None:
    javas = (modules.parents[1] / "bin/java" for modules in sorted(root.glob(_JAVA_MODULES)))
    classes = next(filter(None, (compiled_classes(java, root / _JAVA_WRAPPER) for java in javas)), None)
    return None if {":", '"'} & set(str(classes)) else classes  # Java's options have no way to write these


def _has_java_bridge(root: Path) -> bool:
    return _has(root, _JAVA_WRAPPER) and _has(root, _JAVA_LIBRARY)


def _has(root: Path, pattern: str) -> bool:
    return any(root.glob(pattern))

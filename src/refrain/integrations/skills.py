"""The skills that tell an agent how to use the commands, in the Agent Skills format."""

from __future__ import annotations

from pathlib import Path

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.files import check_destination, write_atomically

_PACKAGE = Path(__file__).parents[1]
_PREFIX = "refrain-"  # among an agent's other skills, "browser" alone would clash


def skills() -> dict[str, Path]:
    """Finds the skills by name. A wheel has them inside the package, and a clone beside `src`."""
    folder = next(each for each in (_PACKAGE / "skills", _PACKAGE.parents[1] / "skills") if each.is_dir())
    return {path.parent.name.removeprefix(_PREFIX): path for path in sorted(folder.glob("*/SKILL.md"))}


def text_of(name: str) -> str:
    known, name = skills(), name.removeprefix(_PREFIX)
    if name not in known:
        raise RefrainError(Code.INVALID_INPUT, f'There is no skill "{name}".', did_you_mean(name, known))
    return known[name].read_text(encoding="utf-8")


def description_of(name: str) -> str:
    return text_of(name).partition("\ndescription: ")[2].partition("\n")[0]


def install(names: list[str], folder: Path, *, force: bool) -> list[Path]:
    """Writes the skills. An installed one that differs may have been edited, so only `force` replaces it."""
    files = {folder / (_PREFIX + name.removeprefix(_PREFIX)) / "SKILL.md": text_of(name).encode() for name in names}
    for path, content in files.items():
        same = path.is_file() and path.read_bytes() == content
        check_destination(path, overwrite=force or same, hint="It differs from this release's.")
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)

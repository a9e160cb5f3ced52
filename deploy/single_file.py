"""Where the single file starts. Refrain runs `sys.executable` for its own processes, so this also plays Python."""

import os
import runpy
import sys
from pathlib import Path

# A session's daemon outlives the command that started it, and that command's unpacked files with it.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
# The system's browser must load the system's libraries, not those that were packed.
if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
    os.environ["LD_LIBRARY_PATH"] = original
else:
    os.environ.pop("LD_LIBRARY_PATH", None)

match sys.argv[1:]:
    case ["-P", "-m", module, *rest] | ["-m", module, *rest] if module.partition(".")[0] == "refrain":
        sys.argv[1:] = rest
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    case _:
        from refrain.cli import entry

        called = Path(sys.argv[0]).stem
        (entry.browser if called == "browser" else entry.refrain)()

"""Finds the folder for Refrain's state. Each command's client imports this, so it imports only what is loaded."""

import os
import sys


def home() -> str:
    """`REFRAIN_HOME`, or the platform's folder for a user's application data."""
    if chosen := os.environ.get("REFRAIN_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Application Support")
    else:
        base = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(base, "refrain")

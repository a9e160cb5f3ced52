"""Looks for a secret in all that the commands have printed, and in every file that they have written."""

import html
import json
from pathlib import Path
from urllib.parse import quote, quote_plus

from refrain.home import home


def leaks(shell, *secrets, but=()):
    """Names each place that has one of the secrets, or its start. `but` names the files that the test itself wrote."""
    files = [path for folder in (Path(home()), shell.folder) for path in folder.rglob("*") if path.is_file()]
    texts = {str(path): path.read_bytes().decode(errors="replace") for path in files if path.name not in but}
    texts |= {f"output {number}": text for number, text in enumerate(shell.transcript, 1)}
    starts = [secret[:12] for secret in secrets]
    escapes = (str, quote, quote_plus, html.escape, lambda text: json.dumps(text)[1:-1])
    spellings = {escape(start) for start in starts for escape in escapes}
    return [
        f"{place}: {text[max(0, at - 60) : at + 40]}"
        for place, text in texts.items()
        for spelling in spellings
        if (at := text.find(spelling)) >= 0
    ]

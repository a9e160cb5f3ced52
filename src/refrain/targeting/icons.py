"""Reads an icon from the words in its names, whichever icon set it is from."""

from __future__ import annotations

import re

from refrain.lexicon import Lexicon
from refrain.targeting.element import Element


def irreversible_icon(element: Element, lexicon: Lexicon) -> str:
    """Gives the name by which the element shows an icon for deleting, paying or sending; "" if it shows none."""
    pictures = re.findall(r"[^\w\s]", element.name)
    for name in (*pictures, *element.icons):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_-]+", " ", name)
        if lexicon.find("irreversible_icons", words) and not lexicon.find("harmless_icons", words):
            return name
    return ""

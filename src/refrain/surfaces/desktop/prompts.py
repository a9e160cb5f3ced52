"""Names a field after the prompt that it shows as its own text, such as a grey "Payee", which goes once it is used.

Nothing tells such a prompt from a value. So a field is named only once a step has asked for these words in vain.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.lexicon.text import same_label, squeeze
from refrain.surfaces.desktop.node import AccessibleNode, State
from refrain.surfaces.desktop.tree import Tree


class Prompts:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}  # by key

    def learn(self, tree: Tree, label: str) -> bool:
        """Says whether a field with no name shows just this label. It has that name in all later trees."""
        fields = (each.node for each in tree.widgets if each.node.role == "textbox" and not each.within({"row"}))
        nameless = (each for each in fields if not each.name and State.MULTILINE not in each.states)
        found = {each.key: squeeze(each.value) for each in nameless if label and same_label(label, each.value)}
        self._names |= found
        return bool(found)

    def named(self, nodes: Sequence[AccessibleNode]) -> tuple[AccessibleNode, ...]:
        if not self._names:
            return tuple(nodes)
        return tuple(
            replace(each, name=each.name or self._names.get(each.key, ""), children=self.named(each.children))
            for each in nodes
        )

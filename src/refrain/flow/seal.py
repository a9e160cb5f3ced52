"""Computes digests of what a flow means. Layout, comments, line ends and the order of attributes do not count."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace

from lxml import etree

from refrain.flow.model import Evidence, Flow, Step, Target
from refrain.flow.writer import target_attributes, write_flow


def digest(flow: Flow) -> str:
    # Taken over XML names, which are public and stay, rather than over the fields of our classes.
    root = etree.fromstring(write_flow(replace(flow, seal="")), etree.XMLParser(huge_tree=True))
    root.set("format", "1")  # the number says how a flow is written, and not what it means
    return "sha256:" + _hash([[node.tag, sorted(node.items()), len(node)] for node in root.iter()])


def joint_digest(flows: list[Flow]) -> str:
    return "sha256:" + _hash(list(map(digest, flows))) if flows[1:] else digest(flows[0])


def sealed(flow: Flow) -> Flow:
    return replace(flow, seal=digest(flow))


def target_digest(target: Target) -> str:
    return _hash(sorted(item for item in target_attributes(replace(target, seen="")).items() if item[1]))[:8]


def evidence_for(flow: Flow, target: Target) -> Evidence | None:
    """Gives a target's evidence, unless the target has been edited since: then what the person wrote wins."""
    evidence = flow.evidence.get(target.seen)
    return evidence if evidence and evidence.of == target_digest(target) else None


def step_digest(step: Step) -> str:
    """For a step with no target. What a page sends as it opens is known by its paths, whatever the site."""
    return _hash([step.verb, *(() if step.verb == "open" else step.values), step.options.get("answer", "")])[:8]


def evidence_of(flow: Flow, step: Step) -> Evidence | None:
    """Gives the evidence of a step's target, or its own if it has no target."""
    if step.target:
        return evidence_for(flow, step.target)
    evidence = flow.evidence.get(step.seen)
    return evidence if evidence and evidence.of == step_digest(step) else None


def _hash(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()

"""Parses bytes into an XML tree safely: with no DTD, no entities and no network, and within stated limits."""

from __future__ import annotations

import re
from pathlib import Path

from lxml import etree

from refrain.errors import Code, RefrainError
from refrain.flow.grammar import MAX_BYTES, MAX_DEPTH

_SPLIT = "Split the job into several flows."


def invalid(source: str, line: int | None, message: str, hint: str = "") -> RefrainError:
    return RefrainError(Code.INVALID_FLOW, f"{source}:{line or 1}: {message}", hint)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise RefrainError(
            Code.INVALID_FLOW, f"{path}: {error.strerror}.", "Give the path of a flow, as `browser close` printed it."
        ) from None


def parse(content: bytes, source: str) -> etree._Element:
    if len(content) > MAX_BYTES:
        line = content.count(b"\n", 0, MAX_BYTES) + 1
        raise invalid(source, line, f"The file passes the limit of {MAX_BYTES // 2**20} MiB here.", _SPLIT)
    if not content.strip():
        raise invalid(source, 1, "The file is empty.", "Record a flow with `browser open` and `browser close`.")
    # Looked for in the bytes, so that the parser never sees one. Dropping NULs covers UTF-16 and UTF-32.
    bare = re.sub(
        rb"(?s)<!--.*?(?:-->|\Z)", lambda comment: b"\n" * comment[0].count(b"\n"), content.replace(b"\0", b"")
    )
    if (found := bare.find(b"<!DOCTYPE")) >= 0:
        raise _has_dtd(source, bare.count(b"\n", 0, found) + 1)
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise _broken(source, error) from None
    if root.getroottree().docinfo.doctype:
        raise _has_dtd(source, 1)
    if too_deep := root.xpath("/*" * (MAX_DEPTH + 1)):
        raise _too_deep(source, too_deep[0].sourceline)
    return root


def _has_dtd(source: str, line: int) -> RefrainError:
    return invalid(source, line, "A flow may not have a DTD.", "Remove the <!DOCTYPE ...> and use <param> for values.")


def _too_deep(source: str, line: int | None) -> RefrainError:
    return invalid(source, line, f"Elements are nested past the limit of {MAX_DEPTH} levels.", "Flatten the goals.")


def _broken(source: str, error: etree.XMLSyntaxError) -> RefrainError:
    cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip().rstrip(".")
    if "depth" in cause:
        return _too_deep(source, error.lineno)
    if re.search("(?i)encoding|UTF-8", cause):
        hint = "Save the file as UTF-8."
    elif re.search("(?i)entity|unescaped", cause):
        hint = "Inside a value, write &amp; for &, &lt; for < and &quot; for a double quote."
    else:
        hint = 'Check that every tag is closed, and that every value stands in straight "quotes".'
    return invalid(source, error.lineno, f"This is not well-formed XML: {cause}.", hint)

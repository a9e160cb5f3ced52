"""JUnit XML: a test case for each step of a replay, or for each row of a batch."""

from __future__ import annotations

import datetime

from lxml import etree

from refrain.flow.xmltext import encode
from refrain.replayer.records.history import Record

_MARKS = {
    "failed": "failure",
    "changed": "failure",
    "in doubt": "error",
    "skipped": "skipped",
    "not run": "skipped",
    "stopped": "skipped",
    "done before": "skipped",
}


def as_junit(record: Record) -> bytes:
    error = record.get("error") or {"code": "INTERRUPTED", "message": f"The run is {record['status']}."}
    cases = [
        (f"row {row['line']}: {row['key']}", row.get("ms", 0), row["status"], row.get("code", ""), row.get("why", ""))
        for row in record.get("rows", ())
    ]
    failure = (error["code"], error["message"])
    for step in record.get("steps", ()):
        code, why = failure if step["status"] == "failed" else ("", "")
        cases.append((f"{step['step']}. {step['words']}", step["ms"], step["status"], code, why))
    if record["status"] not in ("done", "rehearsed") and not any(case[2] in ("failed", "in doubt") for case in cases):
        cases.append(("the run", 0, "failed", *failure))
    root = etree.Element("testsuites")
    started = datetime.datetime.fromtimestamp(record["started"]).isoformat(timespec="seconds")
    suite = etree.SubElement(root, "testsuite", name=encode(record["flow"]), timestamp=started)
    for name, ms, status, code, why in cases:
        case = etree.SubElement(suite, "testcase", classname=encode(record["flow"]), name=encode(name))
        case.set("time", f"{ms / 1000:.3f}")
        if mark := _MARKS.get(status):
            node = etree.SubElement(case, mark, message=encode(why.partition("\n")[0] or status))
            if mark != "skipped":
                node.set("type", code or status)
                node.text = encode(why)
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib.update({name: str(len(suite.findall(path))) for name, path in counts.items()})
    suite.set("time", f"{record.get('seconds', 0):.3f}")
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)

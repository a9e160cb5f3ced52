"""Runs flows as tests. pytest loads this in every project, so it imports and collects nothing until asked."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import refrain

_HELP = "Collect the flows that match, from the root folder, such as recordings/**/*.xml."
_FLOWS = pytest.StashKey[set[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("refrain_flows", _HELP, type="args")
    parser.getgroup("refrain").addoption("--refrain-flows", action="append", default=[], metavar="GLOB", help=_HELP)


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_FLOWS] = set()
    for pattern in (*config.getini("refrain_flows"), *config.getoption("refrain_flows")):
        whole = config.rootpath / pattern
        found = {path.resolve() for path in Path(whole.anchor).glob(str(whole.relative_to(whole.anchor)))}
        if not (flows := {path for path in found if path.is_file()}):
            raise pytest.UsageError(f"No flow matches {pattern} in {config.rootpath}. Mend or remove the pattern.")
        config.stash[_FLOWS] |= flows


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> FlowFile | None:
    flows = parent.config.stash[_FLOWS]
    return FlowFile.from_parent(parent, path=file_path) if flows and file_path.resolve() in flows else None


@pytest.fixture
def refrain_options() -> dict[str, Any]:
    """Override it to give collected flows the arguments of `refrain.replay`: params, base_url, page and so on."""
    return {}


class FlowFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            flow = refrain.load(self.path)
        except refrain.RefrainError as error:
            raise self.CollectError(f"{error.code}: {error.message}\nHint: {error.hint}") from None

        def test(refrain_options: dict[str, Any], request: pytest.FixtureRequest) -> None:
            options = dict(refrain_options)
            given = options.pop("params", {})
            values = {each.name: each.example for each in flow.params if each.example and each.default is None}
            values |= {each.name: given[each.name] for each in flow.params if each.name in given}
            result = refrain.replay(flow, values, **options)
            request.node.user_properties.append(("refrain_run", result.run))
            for heal in result.healed:
                request.node.warn(UserWarning(f"line {heal['line']} was healed: {heal['was']} is now {heal['now']}"))

        yield FlowTest.from_parent(self, name=flow.name, callobj=test)


class FlowTest(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        """Shows the error, which names the flow's line, in place of a traceback through Refrain."""
        if not isinstance(error := excinfo.value, refrain.RefrainError):
            return super().repr_failure(excinfo)
        facts = {"Hint": error.hint, "Screenshot": (error.data or {}).get("screenshot")}
        return "\n".join([f"{error.code}: {error.message}", *(f"{key}: {text}" for key, text in facts.items() if text)])

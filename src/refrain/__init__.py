"""Refrain: do a job once, and get a short XML file that does it again with no model.

The names in `__all__` are public, and no other Python name in this package is. They are loaded on first use,
because every `browser` command pays for what is imported here.
"""

__version__ = "0.1.0"
__all__ = [
    "AsyncSession",
    "Flow",
    "Parameter",
    "RefrainError",
    "Result",
    "Session",
    "load",
    "record",
    "replay",
    "replay_async",
]

TYPE_CHECKING = False  # even `typing` is too slow to load
if TYPE_CHECKING:
    from refrain.errors import RefrainError
    from refrain.integrations.api.flows import Flow, Parameter, load
    from refrain.integrations.api.record import AsyncSession, Session, record
    from refrain.integrations.api.replay import Result, replay, replay_async
else:
    _MODULES = {
        "errors": ("RefrainError",),
        "integrations.api.flows": ("Flow", "Parameter", "load"),
        "integrations.api.record": ("AsyncSession", "Session", "record"),
        "integrations.api.replay": ("Result", "replay", "replay_async"),
    }

    def __getattr__(name):
        from importlib import import_module

        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]

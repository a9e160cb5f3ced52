"""Asks a vision model where something is, and checks its answer. Only a recording does this, never a replay."""

from refrain.fallback_vision import pixels as _pixels  # noqa: F401 (it says which extra is missing, so it goes first)
from refrain.fallback_vision.model.locator import locate

__all__ = ["locate"]

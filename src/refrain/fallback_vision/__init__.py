"""Finds things in a screenshot. `pixels` uses OCR and image patches, and `model` asks a vision model through `chat`.

Importing this package loads none of them. It holds only the plain data that they share with a flow.
"""

from refrain.fallback_vision.data import Box, Pixels, Screenshot, Spot, SpotKind

__all__ = ["Box", "Pixels", "Screenshot", "Spot", "SpotKind"]

"""Runs RapidOCR on one line at a time. Reading a whole screen takes seconds, and a look-up needs little of it."""

from __future__ import annotations

import functools
import threading
from typing import Any

import cv2
import numpy as np

from refrain.errors import missing_extra
from refrain.fallback_vision.data import Box
from refrain.fallback_vision.pixels.image import Image, ink_of, resized
from refrain.lexicon.text import squeeze

_HEIGHT = 48  # of the recogniser's input
_LETTERS = 30  # how much of that height the ink is given
_MIN_CONFIDENCE = 0.6
_LOCK = threading.Lock()  # the engine keeps each call's options


def recognise(image: Image) -> str:
    """Returns the one line of text that fills the image, or ""."""
    ink = ink_of(image)
    if ink.max() < 1:
        return ""
    line = resized(255 - ink * (255 / ink.max()), _LETTERS / max(image.shape[0] - 2, 6))
    spare = max(_HEIGHT - line.shape[0], 0)
    line = np.pad(line.clip(0, 255).astype(np.uint8), ((spare // 2, spare - spare // 2), (12, 12)), constant_values=255)
    return _recognise(line.tobytes(), line.shape[1])


def detect(image: Image) -> list[Box]:
    """Returns the boxes of the text on a picture, in its pixels."""
    with _LOCK:
        found = _engine()(np.ascontiguousarray(image), use_det=True, use_cls=False, use_rec=False)
    corners = getattr(found, "boxes", None)
    return [] if corners is None else [Box(*cv2.boundingRect(np.asarray(each, np.int32))) for each in corners]


def recognise_on_picture(image: Image) -> str:
    """Works like `recognise`, for an image that has no single background colour to take away."""
    with _LOCK:
        found = _engine()(np.ascontiguousarray(image), use_det=False, use_cls=False, use_rec=True)
    return squeeze(found.txts[0]) if found.txts and found.scores[0] >= _MIN_CONFIDENCE else ""


@functools.lru_cache(maxsize=2048)
def _recognise(line: bytes, width: int) -> str:
    """Caches results by pixels, since most of a screen is the same in the next screenshot."""
    return recognise_on_picture(cv2.cvtColor(np.frombuffer(line, np.uint8).reshape(-1, width), cv2.COLOR_GRAY2BGR))


@functools.cache
def _engine() -> Any:
    try:
        import onnxruntime  # type: ignore[import-untyped]  # noqa: F401 (RapidOCR would miss it only at its first call)
        from rapidocr import RapidOCR
    except ImportError as error:
        raise missing_extra("vision") from error
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": 1280,
            "Rec.rec_img_shape": [3, _HEIGHT, _HEIGHT],  # by default every label is padded to 320 pixels
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # a line is too small to share out
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )

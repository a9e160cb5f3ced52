"""A run's record as one self-contained HTML page, or as JUnit XML."""

from refrain.replayer.report.junit import as_junit
from refrain.replayer.report.page import as_page

__all__ = ["as_junit", "as_page"]

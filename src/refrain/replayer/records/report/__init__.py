"""A run's record as one self-contained HTML page, or as JUnit XML."""

from refrain.replayer.records.report.junit import as_junit
from refrain.replayer.records.report.page import as_page

__all__ = ["as_junit", "as_page"]

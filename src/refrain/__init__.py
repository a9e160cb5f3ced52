"""Refrain: do a job once, and get a short XML file that does it again with no model.

The commands are the public interface; no Python name in this package is. Nothing is imported here,
because every `browser` command pays for it.
"""

__version__ = "0.1.0"

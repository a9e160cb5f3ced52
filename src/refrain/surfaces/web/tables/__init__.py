"""Reads a table whole, though the page draws or loads only the part that is scrolled into view."""

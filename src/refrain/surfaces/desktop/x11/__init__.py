"""Provides windows, pixels, real input and the clipboard on an X server."""

"""Provides processes, windows, pixels, real input and the clipboard on Windows."""

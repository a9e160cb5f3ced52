"""Starts and ends programs on Linux, and provides the virtual desktop."""

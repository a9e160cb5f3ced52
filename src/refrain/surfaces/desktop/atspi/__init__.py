"""Reads and operates the accessibility tree on Linux, by speaking AT-SPI directly over D-Bus."""

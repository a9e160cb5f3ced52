"""Reads and operates the accessibility tree on Windows, through UI Automation."""

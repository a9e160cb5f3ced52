"""A flow as a Python program that needs only Playwright."""

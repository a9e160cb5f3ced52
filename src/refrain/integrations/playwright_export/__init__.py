"""`refrain export` writes a flow as a Python program that needs only Playwright."""

"""Drives desktop applications as a Surface.

`surface` is the entry point: `query` reads, `input` sends, `settle` waits, and `capture` records a person. All of them
work on a `tree.Tree`, and reach the platform only through `backend`. Linux implements that with `atspi`, `x11` and
`linux`, and Windows with `uia` and `win32`.
"""

"""Decides which element a target means. It works on plain data, and knows no browser."""

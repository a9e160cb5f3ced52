"""Decides whether what was read of a table is all of it, and joins its pages. Nothing here touches a page."""

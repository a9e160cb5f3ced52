"""Keeps a journal of a session's steps, and compiles it into a flow."""

"""Runs a flow, with no model and no daemon."""

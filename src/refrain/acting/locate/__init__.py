"""Finds the element that a step means, and recovers when it is not there at first."""

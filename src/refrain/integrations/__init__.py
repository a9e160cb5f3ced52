"""Other ways in and out: Python, pytest, MCP, a model with a goal, and the formats of other tools."""

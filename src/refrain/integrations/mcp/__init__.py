"""`refrain mcp`: offers the session commands and the promoted flows as MCP tools."""

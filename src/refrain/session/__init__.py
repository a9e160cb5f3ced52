"""A live session: its verbs, the daemon that holds it, and the client that speaks to that."""

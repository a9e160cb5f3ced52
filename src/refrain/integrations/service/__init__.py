"""`refrain serve`: promoted flows over HTTP. Each run is a process of its own, and a line in SQLite."""

"""`refrain serve` offers the promoted flows over HTTP. Each run has its own process, and a row in SQLite."""

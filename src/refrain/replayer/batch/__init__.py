"""One flow for many rows, of which none is ever written twice."""

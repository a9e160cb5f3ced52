"""A flow as typed data: reading and writing its XML, its schema, and its expressions. No browser is involved."""

"""The recording as typed data: XML in and out, its schema, and its expressions. No browser is involved."""

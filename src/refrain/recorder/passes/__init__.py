"""The compiler's passes. Each is a pure function, and `recorder/compiler.py` gives their order."""

"""The steps that send no input to an element: reading, waiting, calling a tool, starting an application."""

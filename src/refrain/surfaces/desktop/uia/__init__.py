"""The accessibility tree on Windows: UI Automation."""

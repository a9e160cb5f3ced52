"""What `import refrain` offers."""

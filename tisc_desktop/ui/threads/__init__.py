"""Whatever runs off the window's thread."""

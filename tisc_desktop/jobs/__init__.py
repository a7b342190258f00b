"""Plain functions that join the other parts and report through a progress callback."""

"""Names between the library and other programs."""

"""The commands of the window, a subject a module."""

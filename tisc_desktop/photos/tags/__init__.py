"""The names that programs leave in a photo and beside it."""

from tisc_desktop.photos.tags.embedded import initialise

__all__ = ["initialise"]

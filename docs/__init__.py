"""The manual, shipped as `tisc_desktop.docs` so that Help works offline."""

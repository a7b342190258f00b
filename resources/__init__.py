"""Icons, the style sheet and notices, shipped as `tisc_desktop.resources`."""

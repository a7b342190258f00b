"""One photo at a time: the page, its canvas, the names on it, and the slideshow."""

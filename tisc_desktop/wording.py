"""Small phrases that messages share."""


def counted(count: int, one: str, several: str | None = None) -> str:
    """Such as "1 face" and "1,200 faces"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"

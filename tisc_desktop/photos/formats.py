"""Which files are photos."""

import os

RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
}
# What a camera writes beside a RAW file, best first.
DEVELOPED_SUFFIXES = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
PHOTO_SUFFIXES = {
    *RAW_SUFFIXES,
    *DEVELOPED_SUFFIXES,
    *(".avif", ".bmp", ".gif", ".jfif", ".jpe", ".mpo", ".pgm", ".png", ".pnm", ".ppm"),
    *(".tif", ".tiff", ".webp"),
}
# A file may hold any of these whatever its name says. Pillow's other readers are never tried.
PILLOW_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")


def split_suffix(name: str) -> tuple[str, str]:
    """The name without its suffix, and the suffix in lower case."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - several times quicker than a Path, for every file
    return stem, suffix.lower()

"""Bring any kind of pixel to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in mode L, RGB or CMYK, with anything transparent laid on white."""
    if image.mode.startswith(("I", "F")):
        return _from_deep_grey(np.asarray(image))
    if image.has_transparency_data:
        layer = image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
        flat = Image.new(layer.mode[:-1], image.size, "white")
        flat.paste(layer, mask=layer)
        return flat
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _from_deep_grey(values: np.ndarray) -> Image.Image:
    # Scanners and instruments store 8, 10, 12 or 14 bits in such files without saying so.
    brightest = float(np.nan_to_num(values).max())
    ranges = (1, 255, 1023, 4095, 16383, 65535)
    white = next((top for top in ranges if brightest <= top), brightest)
    scaled = np.nan_to_num(values.astype(np.float32) * np.float32(255 / white))
    return Image.fromarray(scaled.clip(0, 255).round().astype(np.uint8))


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An `eight_bit` image in mode RGB, converted from its ICC profile."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    if transform:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None  # Viewers show a photo whose profile is broken, or is for other channels, as it is.

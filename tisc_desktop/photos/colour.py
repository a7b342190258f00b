"""Bring any kind of pixel to 8-bit sRGB."""

import io
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageCms

_BT2020_TO_SRGB = np.array(
    [(1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)], np.float32
)
_WHITE_NITS = 203  # Where ITU-R BT.2408 puts a white sheet of paper.
_KNEE = 0.6  # Light above this share of white is compressed, so that highlights keep some detail.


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


def from_hdr(pixels: np.ndarray, curve: str) -> np.ndarray:
    """8-bit sRGB from 16-bit BT.2100 pixels, whose curve is "hlg" or "pq"."""
    light = cv2.transform(_light_levels(curve)[pixels >> 4], _BT2020_TO_SRGB)
    return _srgb_levels()[(light.clip(0, 1) * 4095 + 0.5).astype(np.uint16)]


@lru_cache
def _light_levels(curve: str) -> np.ndarray:
    """The light of each 12-bit level, from 0 to 1, by the formulas of ITU-R BT.2100."""
    signal = np.linspace(0, 1, 4096)
    if curve == "hlg":
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    else:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    light = nits / _WHITE_NITS
    compressed = _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE))
    return np.where(light < _KNEE, light, compressed).astype(np.float32)


@lru_cache
def _srgb_levels() -> np.ndarray:
    light = np.linspace(0, 1, 4096)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (255 * signal).round().astype(np.uint8)

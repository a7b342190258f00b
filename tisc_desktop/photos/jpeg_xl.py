"""JPEG XL. Its Pillow plugin decodes a whole file just to open it, so the header is read here."""

import io
import struct
from typing import BinaryIO

from PIL import Image

_CODESTREAM, _CONTAINER = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
_WIDTH_TO_HEIGHT = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def is_jpeg_xl(start: bytes) -> bool:
    return start.startswith((_CODESTREAM, _CONTAINER))


def stored_shape(file: BinaryIO) -> tuple[int, int, int]:
    """The width and height as stored, and the orientation, from the first bits of the codestream."""
    bits = int.from_bytes(_codestream_start(file)[len(_CODESTREAM) :], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, taken = divmod(bits, 1 << count)
        return taken

    def length() -> int:
        return 8 * (1 + take(5)) if in_eights else 1 + take((9, 13, 18, 30)[take(2)])

    in_eights = take(1)
    height = length()
    ratio = _WIDTH_TO_HEIGHT[take(3)]
    width = height * ratio[0] // ratio[1] if ratio else length()
    all_default, extra_fields = take(1), take(1)
    return width, height, 1 + take(3) if extra_fields and not all_default else 1


def _codestream_start(file: BinaryIO) -> bytes:
    position = 0
    while True:
        file.seek(position)
        start = file.read(48)
        if start.startswith(_CODESTREAM):
            return start
        size, kind = struct.unpack_from(">I4s", start)
        content = start[8:]
        if size == 1:
            (size,), content = struct.unpack_from(">Q", content), content[8:]
        if kind in (b"jxlc", b"jxlp"):
            return content[4:] if kind == b"jxlp" else content
        if size < 8:
            raise ValueError("no codestream")
        position += size


def unpacked(file: BinaryIO) -> io.BytesIO | Image.Image:
    """The JPEG file that this one was packed from, or else its upright picture."""
    from pillow_jxl import Decoder

    file.seek(0)
    was_jpeg, facts, content, profile, *_ = Decoder(num_threads=0)(file.read())
    if was_jpeg:
        return io.BytesIO(content)
    image = Image.frombytes(facts.mode.replace("F;16", "F"), (facts.width, facts.height), content)
    image.info["icc_profile"] = profile
    return image

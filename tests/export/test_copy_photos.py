import os

import pytest

from tests.export.album import contents
from tisc_desktop.errors import Cancelled, UserError
from tisc_desktop.jobs.copy_photos import copy_photos


def test_originals_arrive_unchanged_and_replace_nothing(album, out):
    first, second = (album.paths[album.add(file=f"{year}/IMG.png")] for year in (2019, 2020))
    second.with_suffix(".dng").write_bytes(b"raw")
    album.add_file(second.with_suffix(".dng"), 2, companion=True)
    os.utime(first, (1e9, 1e9))
    out.mkdir()
    (out / "IMG.png").write_bytes(b"mine")
    expected = {
        "IMG.png": b"mine",
        "IMG (2).png": first.read_bytes(),
        "IMG (3).png": second.read_bytes(),
        "IMG (3).dng": b"raw",
    }
    assert copy_photos(album.library, [1, 2], out).copied == 2
    assert contents(out) == expected
    assert (out / "IMG (2).png").stat().st_mtime == 1e9
    assert copy_photos(album.library, [1, 2], out).already_there == 2
    assert contents(out) == expected


def test_an_offline_photo_is_listed(album, out):
    gone, _ = album.paths[album.add()], album.add()
    gone.unlink()
    assert [path for path, _ in copy_photos(album.library, [1, 2], out).problems] == [gone]
    with pytest.raises(UserError, match="Nothing was copied"):
        copy_photos(album.library, [1], out)


def test_a_cancel_leaves_no_half_copy(album, out):
    album.add()

    def cancel_midway(step):
        if any(out.iterdir()):
            raise Cancelled

    with pytest.raises(Cancelled):
        copy_photos(album.library, [1], out, cancel_midway)
    assert contents(out) == {}

"""The built app, in dist/ or in TISC_DIST. pytest runs these only when given this file."""

import os
import platform
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image

from tests.release import running
from tests.release.running import ROOT, bare_environment, output, started, until
from tests.shared import shared
from tisc_desktop import __version__

DIST = Path(os.environ.get("TISC_DIST", ROOT / "dist"))
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="checks the Linux packages")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The folder of the two programs. On Linux it comes out of the archive, as a user's does."""
    if sys.platform != "linux":
        return DIST / ("TISC Desktop.app/Contents/MacOS" if sys.platform == "darwin" else "tisc-desktop")
    place = tmp_path_factory.mktemp("app") / "My Programs é"
    place.mkdir()
    output("tar", "-xf", archive(), "-C", place)
    return place / f"tisc-desktop-{__version__}"


@pytest.fixture
def display():
    reader, writer = os.pipe()
    command = ("Xvfb", "-displayfd", str(writer), "-screen", "0", "1366x768x24", "-nolisten", "tcp")
    with started(*command, pass_fds=[writer], stderr=subprocess.DEVNULL), os.fdopen(reader) as number:
        os.close(writer)
        screen = {"DISPLAY": f":{number.readline().strip()}"}
        with started("openbox", env=os.environ | screen, stdout=subprocess.DEVNULL) as manager:
            until(lambda: xdotool(screen, "get_num_desktops"), "the screen was ready", manager, pause=0.05)
            yield screen


def archive():
    return DIST / f"tisc-desktop-{__version__}-linux-{platform.machine()}.tar.gz"


def xdotool(screen, *arguments):
    return subprocess.run(
        ["xdotool", *arguments], env=os.environ | screen, capture_output=True, text=True
    ).stdout.strip()


def real_photos(folder):
    folder.mkdir()
    for person in ("Serena_Williams", "Tony_Blair"):
        for photo in sorted(shared(f"data/lfw/{person}").iterdir())[:12]:
            shutil.copyfile(photo, folder / photo.name)
    phone = folder / "Tony_Blair_0002.jpg"
    pillow_heif.from_pillow(Image.open(phone)).save(folder / "IMG_0001.HEIC", quality=90)
    phone.unlink()
    return folder


def test_both_programs_handle_the_sample_album(app, tmp_path):
    running.check_both_programs(app, running.small_album(tmp_path / "album"), tmp_path)


@linux_only
def test_a_user_adds_photos_names_a_group_and_exports(app, display, tmp_path):
    photos, library, out = real_photos(tmp_path / "photos"), tmp_path / "album.tisc", tmp_path / "out"
    environment = bare_environment(tmp_path / "home") | display
    assert not shutil.which("python3", path=environment["PATH"])

    def focused(title):
        return xdotool(display, "getactivewindow", "getwindowname").endswith(title)

    def people():
        return running.people(app / "tisc", library, environment)

    def enter(text):
        time.sleep(1)  # From outside, nothing shows when a field has taken the keyboard.
        xdotool(display, "type", text)
        xdotool(display, "key", "Return")

    began = time.monotonic()
    command = (app / "tisc-desktop", photos, "--library", library, "--models", "none")
    with started(*command, env=environment, cwd=tmp_path) as window:
        until(lambda: focused("TISC Desktop"), "its window was up", window, pause=0.02)
        seconds = time.monotonic() - began
        largest = until(people, "it had grouped the photos", window)[0]
        time.sleep(2)
        named = {"name": "Anna", "named": True, "faces": largest["faces"]}
        # The window may show the groups later than the library has them, so the name is offered again.
        until(lambda: named in people() or enter("Anna"), "the group was named", window, pause=4)
        xdotool(display, "key", "ctrl+e")
        until(lambda: focused("Export Faces"), "the export dialog was up", window)
        enter(str(out))
        until(lambda: (out / "metadata.jsonl").exists(), "it had exported", window)
        time.sleep(1)
        xdotool(display, "key", "Escape")
        until(lambda: focused("TISC Desktop"), "the dialogs were closed", window)
        xdotool(display, "key", "ctrl+q")
        assert window.wait(30) == 0
    assert sum(line["person"] == "Anna" for line in running.exported(out)) == largest["faces"]
    assert running.logged(environment) == ""

    output(app / "tisc", "export", "--library", library, "--out", out, "--include", "all", env=environment)
    assert str(photos / "IMG_0001.HEIC") in {line["source"] for line in running.exported(out)}
    size = sum(path.lstat().st_size for path in app.rglob("*"))
    packed = archive().stat().st_size
    print(f"\nApp {size / 1e6:.0f} MB, archive {packed / 1e6:.0f} MB, first window after {seconds:.2f} s")


@linux_only
def test_models_tags_and_raw_files_work_in_the_bundle(app, tmp_path):
    environment = bare_environment(tmp_path / "home")
    photos, library = tmp_path / "photos", tmp_path / "album.tisc"
    photos.mkdir()
    shutil.copyfile(shared("data/face_tags/windows_photo_gallery.jpg"), photos / "tagged.jpg")
    (photos / "broken.dng").write_bytes(b"II*\0" + bytes(500))
    output(app / "tisc", "scan", photos, "--library", library, "--models", shared("models"), env=environment)
    output(app / "tisc", "write-tags", "--library", library, env=environment)
    assert "Bill Murray" in (photos / "tagged.jpg.xmp").read_text("utf-8")
    assert "RAW file is damaged" in output(app / "tisc", "problems", "--library", library, env=environment)


@linux_only
def test_the_bundle_has_its_notices_and_no_ballast(app):
    inside = app / "_internal"
    assert "GPL" in (app / "THIRD_PARTY_NOTICES.md").read_text("utf-8")
    for licence in (
        "GPL-3.txt",
        "LGPL-3.txt",
        "exiv2/*",
        "pillow-heif/*",
        "numpy/*",
        "onnxruntime/*",
        "python/*",
    ):
        assert any((inside / "licences").glob(licence)), licence
    assert (inside / "tisc_desktop/docs/guide-album.md").is_file()
    for unused in (
        "*Qt6Quick*",
        "*Qt6Qml*",
        "*Qt6Network*",
        "libgtk*",
        "haarcascade_eye*",
        "pandas",
        "pytest",
    ):
        assert not list(inside.rglob(unused))


@linux_only
def test_the_archive_adds_itself_to_the_menu(app, tmp_path):
    output(app / "add-to-menu.sh", env={"HOME": str(tmp_path), "PATH": os.defpath})
    entry = (tmp_path / ".local/share/applications/tisc-desktop.desktop").read_text("utf-8")
    fields = dict(line.split("=", 1) for line in entry.splitlines()[1:])
    assert fields["Exec"] == f'"{app}/tisc-desktop" %F'
    assert Path(fields["Icon"]).is_file()


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's tools")
def test_the_deb_has_both_programs_and_a_menu_entry(tmp_path):
    (package,) = DIST.glob(f"tisc-desktop_{__version__}_*.deb")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    root = tmp_path / "root"
    assert "Exec=tisc-desktop %F" in (root / "usr/share/applications/tisc-desktop.desktop").read_text()
    assert (root / "usr/share/icons/hicolor/scalable/apps/tisc-desktop.svg").is_file()
    environment = bare_environment(tmp_path / "home")
    for program in ("tisc", "tisc-desktop"):
        target = root / (root / "usr/bin" / program).readlink().relative_to("/")
        assert __version__ in output(target, "--version", env=environment)

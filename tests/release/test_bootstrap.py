"""The set-up script's choices, with a system and a pip that only record what they are asked."""

import importlib.util
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import PySide6
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="acts as Debian")
SCRIPT = Path(__file__).resolve().parents[2] / "packaging" / "bootstrap.py"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    bootstrap = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bootstrap)
    state = SimpleNamespace(commands=[], missing=set(), user=0, status=0, bootstrap=bootstrap)
    (tmp_path / ".venv").mkdir()
    (tmp_path / "pyproject.toml").write_text("first")

    def record(command, **_):
        state.commands.append(" ".join(command))
        return SimpleNamespace(returncode=state.status)

    def present(name, **_):
        return name not in state.missing

    def run(*arguments):
        state.commands.clear()
        monkeypatch.chdir(tmp_path)
        with pytest.raises(SystemExit) as stop:
            bootstrap.main(list(arguments))
        return stop.value.code

    vars(bootstrap).update(
        ROOT=tmp_path,
        VENV=tmp_path / ".venv",
        subprocess=SimpleNamespace(run=record),
        shutil=SimpleNamespace(which=present),
        loads=present,
        has_font=lambda: present("font"),
        hand_over=lambda *command: sys.exit(" ".join(command)),
    )
    monkeypatch.setattr("os.geteuid", lambda: state.user)
    state.run = run
    return state


def test_pip_runs_only_when_something_has_changed(machine, tmp_path):
    def installed(*arguments):
        machine.run(*arguments)
        return [command.split()[-1] for command in machine.commands]

    machine.status = 1
    assert "failed" in machine.run("start")
    machine.status = 0
    assert installed("start") == ["."]
    assert installed("start") == []
    assert installed("test") == [".[test]"]
    assert installed("start") == []
    (tmp_path / "pyproject.toml").write_text("second")
    assert installed("start") == [".[test]"]


def test_arguments_choose_the_program(machine):
    assert machine.run("start") == "tisc-desktop"
    assert machine.run("start", "people", "--json") == "tisc people --json"
    assert machine.run("test", "-k", "x") == "python -m pytest -k x"
    assert machine.run("nonsense") == 2


def test_root_installs_what_is_missing(machine):
    machine.missing = {"libEGL.so.1", "font", "exiftool"}
    machine.run("test")
    assert machine.commands[1].endswith(
        "--no-install-recommends fonts-dejavu-core libegl1 libimage-exiftool-perl"
    )


def test_anyone_else_gets_the_line_to_run(machine, capsys):
    machine.missing, machine.user = {"libxcb-cursor.so.0", "exiftool"}, 1000
    assert (machine.run("start"), machine.commands) == (1, [])
    assert "sudo apt-get install -y --no-install-recommends libxcb-cursor0\n" in capsys.readouterr().err
    assert machine.run("start", "--help") == "tisc --help"
    assert machine.run("test") == "python -m pytest"
    assert "libimage-exiftool-perl" in capsys.readouterr().err


def test_the_list_covers_all_that_qts_xcb_plugin_loads(machine):
    def system_libraries(*files):
        lines = subprocess.run(
            ["ldd", *files], capture_output=True, text=True, check=True
        ).stdout.splitlines()
        found = (line.split() for line in lines if "=>" in line and "PySide6" not in line)
        return {words[0]: words[2] for words in found}

    wanted = system_libraries(Path(PySide6.__file__).parent / "Qt/plugins/platforms/libqxcb.so")
    if "not" in wanted.values():
        pytest.skip("needs the libraries of a window on a screen")
    listed = machine.bootstrap.QT_LIBRARIES.keys() | machine.bootstrap.SCREEN_LIBRARIES.keys()
    assert listed <= wanted.keys()
    brought = system_libraries(*(wanted[name] for name in listed)).keys()
    always_there = {
        "libstdc++.so.6",
        "libgcc_s.so.1",
        "libdl.so.2",
        "libpthread.so.0",
        "librt.so.1",
        "libm.so.6",
    }
    assert wanted.keys() - listed - brought - always_there <= {"libgthread-2.0.so.0"}  # In glib's package.

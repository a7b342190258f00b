"""Watch a program's system calls, which shows what its native libraries and its children do too."""

import re
import shutil
from pathlib import Path

_SENDING = ("connect", "sendto", "sendmsg", "sendmmsg", "bind")
_OPENING = ("open", "openat", "openat2", "creat")
_NAMING = ("mkdir", "mkdirat", "rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat")
_CALL = re.compile(r"(\w+)\((.*)\) += (-?\d+)(?:<(.*)>)?")
_ADDRESS = re.compile(r"\{sa_family=(?!AF_NETLINK|AF_UNSPEC)[^}]*\}")
_PATH = re.compile(r'(?:<([^>]*)>, )?"([^"]*)"')
# The screen, and the C library's look for its cache of user names.
_LOCAL_SERVICES = re.compile(r'sun_path=@?"(/tmp/\.X11-unix/X\d+|/var/run/nscd/socket)"')


class Watch:
    def __init__(self, logs: Path, working_folder: Path):
        self._logs, self._working_folder = logs, working_folder
        logs.mkdir()

    def command(self, *command):
        # A question mark passes over a call that this processor doesn't have.
        calls = ",".join(f"?{call}" for call in (*_SENDING, *_OPENING, *_NAMING))
        options = (
            "-ff",
            "-qq",
            "-y",
            "--seccomp-bpf",
            "-A",
            "-o",
            self._logs / "calls",
            "-e",
            f"trace={calls}",
        )
        return [str(word) for word in (shutil.which("strace"), *options, *command)]

    def addresses(self):
        """Whatever it connected to, sent to or listened on, or tried to."""
        return {
            address
            for name, arguments, _, _ in self._calls()
            if name in _SENDING
            for address in _ADDRESS.findall(arguments)
            if not _LOCAL_SERVICES.search(address)
        }

    def written(self):
        """The files and folders that it made or opened for writing, even if they are gone again."""
        paths = set()
        for name, arguments, result, opened in self._calls():
            if result.startswith("-"):
                continue
            if name == "creat" or (name in _OPENING and re.search("O_WRONLY|O_RDWR|O_CREAT", arguments)):
                paths.add(Path(re.sub(r"<.*|\(deleted\)", "", opened)))
            elif name in _NAMING:
                folder, path = _PATH.findall(arguments)[-1]
                paths.add(Path(folder or self._working_folder, path))
        return paths

    def _calls(self):
        lines = [line for log in self._logs.iterdir() for line in log.read_text().splitlines()]
        assert lines, "strace recorded nothing."
        return [call.groups() for line in lines if (call := _CALL.match(line))]

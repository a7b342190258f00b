"""Fetch published models from huggingface.co. This is the app's only use of the network."""

import hashlib
import os
import queue
import tempfile
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from huggingface_hub import get_session, hf_hub_url

from tisc_desktop.errors import UserError
from tisc_desktop.faces.model_folder import Published
from tisc_desktop.progress import Progress, Step

_STAGE = "Downloading models"
_SILENCE_SECONDS = 30


def fetch(models: Sequence[Published], folder: Path, progress: Progress) -> None:
    """Progress counts bytes. A file gets its name only once its SHA-256 is right."""
    done, total = 0, sum(model.size for model in models)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for model in models:
            target = folder / model.file_name
            if not (target.is_file() and _is_intact(model, target.read_bytes())):
                content = bytearray()
                with closing(_chunks(model)) as chunks:
                    for chunk in chunks:
                        content += chunk
                        if len(content) > model.size:
                            break
                        progress(Step(_STAGE, done + len(content), total))
                if not _is_intact(model, content):
                    raise UserError(
                        f"{model.file_name} arrived damaged: its SHA-256 is wrong. It was not kept."
                    )
                with tempfile.TemporaryDirectory(dir=folder) as staging:
                    staged = Path(staging, model.file_name)
                    staged.write_bytes(content)
                    staged.replace(target)
            done += model.size
            progress(Step(_STAGE, done, total))
    except OSError as error:
        raise UserError(f"The models can't be saved in {folder}: {error.strerror}.") from error


def _is_intact(model: Published, content: bytes | bytearray) -> bool:
    return hashlib.sha256(content).hexdigest() == model.sha256


def _chunks(model: Published) -> Generator[bytes, None, None]:
    """Empty chunks mark time while the server is silent, so that even then a cancel is quick."""
    arrived: queue.SimpleQueue[bytes | UserError | None] = queue.SimpleQueue()
    unwanted = threading.Event()

    def receive() -> None:
        try:
            for chunk in _request(model):
                if unwanted.is_set():
                    break
                arrived.put(chunk)
            arrived.put(None)
        except Exception as error:  # The client's error types differ between its versions.
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            arrived.put(UserError(f"{model.file_name} can't be downloaded: {cause}."))

    threading.Thread(target=receive, name="download", daemon=True).start()
    try:
        while True:
            try:
                item = arrived.get(timeout=0.2)
            except queue.Empty:
                item = b""
            if item is None:
                return
            if isinstance(item, UserError):
                raise item
            yield item
    finally:
        unwanted.set()


def _request(model: Published) -> Iterator[bytes]:
    # A bare request: the library's own download would add the user's token and a description of the machine.
    url = hf_hub_url(model.repository, model.file_name, endpoint=os.environ.get("HF_ENDPOINT"))
    with get_session().stream("GET", url, timeout=_SILENCE_SECONDS, follow_redirects=True) as response:
        if response.status_code != 200:
            raise ConnectionError(
                f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
            )
        yield from response.iter_bytes()

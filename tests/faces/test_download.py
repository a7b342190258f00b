"""The download, from a mock hub on loopback."""

import hashlib
import os
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tisc_desktop.errors import Cancelled, UserError
from tisc_desktop.faces.model_folder import download_folder
from tisc_desktop.jobs import models

CONTENT = {"YUNET": b"detector" * 100, "SFACE": b"recogniser" * 50_000}
FIRST_REQUEST = "/opencv/face_detection_yunet/resolve/[0-9a-f]{40}/face_detection_yunet_2023mar.onnx"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.server.lines.append(self.requestline)
        if "/resolve/" in self.path:
            if self.server.main_only and "/resolve/main/" not in self.path:
                return self.answer(404, b"")
            return self.answer(302, b"", Location=f"/store/{self.path.rpartition('/')[2]}")
        if "yunet" in self.path:
            return self.answer(200, CONTENT["YUNET"])
        return self.server.recogniser(self)

    def answer(self, status, body, length=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length or len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    for name, content in CONTENT.items():
        small = getattr(models, name)._replace(size=len(content), sha256=hashlib.sha256(content).hexdigest())
        monkeypatch.setattr(models, name, small)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.recogniser = [], lambda request: request.answer(200, CONTENT["SFACE"])
        server.main_only, server.lines = False, []
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def kept():
    return sorted(path.name for path in download_folder().iterdir())


def test_both_models_arrive_with_progress_and_without_a_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    steps = []
    models.download(steps.append)
    assert models.downloaded()
    assert (download_folder() / models.SFACE.file_name).read_bytes() == CONTENT["SFACE"]
    done = [step.done for step in steps]
    assert done == sorted(done)
    assert len(set(done)) > 2
    assert done[-1] == steps[0].total == sum(map(len, CONTENT.values()))
    assert re.fullmatch(FIRST_REQUEST, hub.requests[0][0])
    assert "made-up" not in str(hub.requests)


def test_only_a_missing_or_damaged_file_is_fetched_again(hub):
    models.download()
    (download_folder() / models.SFACE.file_name).write_bytes(b"damaged")
    hub.requests.clear()
    models.download()
    assert all("sface" in path for path, _ in hub.requests)
    assert (download_folder() / models.SFACE.file_name).read_bytes() == CONTENT["SFACE"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, b""), "can't be downloaded: 127.0.0.1 answered 403 Forbidden"),
        ((404, b""), "answered 404"),
        ((200, b"<html>Log in to this network</html>"), "SHA-256 is wrong"),
        ((200, CONTENT["SFACE"][:999], len(CONTENT["SFACE"])), "the connection broke off"),
    ],
    ids=["refused", "gone", "other content", "broken off"],
)
def test_a_failure_names_its_cause_and_leaves_the_built_in_path(hub, library, answer, cause):
    hub.recogniser = lambda request: request.answer(*answer)
    with pytest.raises(UserError, match=f"sface_2021dec.onnx .*{cause}"):
        models.download()
    assert (kept(), models.downloaded()) == ([models.YUNET.file_name], False)
    assert models.in_use(library).detector.name == "viola-jones"


def test_cancel_works_while_the_server_is_silent(hub):
    asked, released = threading.Event(), threading.Event()
    hub.recogniser = lambda request: (asked.set(), released.wait(20))

    def cancel(step):
        if asked.is_set():
            raise Cancelled

    with pytest.raises(Cancelled):
        models.download(cancel)
    released.set()
    assert kept() == [models.YUNET.file_name]


def test_a_mirror_may_end_in_a_slash_and_hold_only_the_main_branch(hub, monkeypatch):
    hub.main_only = True
    monkeypatch.setenv("HF_ENDPOINT", os.environ["HF_ENDPOINT"] + "/")
    models.download()
    assert models.downloaded()
    # The server would fold a leading double slash, but its request line is as it was sent.
    assert not any("//" in line for line in hub.lines)


class SocksProxy(Hub):
    """Agrees to a SOCKS 5 connection, and then answers as the hub itself."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.targets.add(self.rfile.read(10)[4:])
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_the_download_goes_through_a_socks_proxy(hub, monkeypatch, scheme):
    hub.RequestHandlerClass, hub.targets = SocksProxy, set()
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{hub.server_port}/")
    models.download()
    assert models.downloaded()
    assert hub.targets == {bytes([127, 0, 0, 1]) + hub.server_port.to_bytes(2)}


def test_a_proxy_that_is_not_understood_matters_only_where_it_applies(hub, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{hub.server_port}")
    with monkeypatch.context() as patch, pytest.raises(UserError, match="proxy settings"):
        patch.delenv("no_proxy")
        models.download()
    models.download()
    assert models.downloaded()


def test_without_a_connection_the_message_says_so(hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(UserError, match="Check the internet connection"):
            models.download()

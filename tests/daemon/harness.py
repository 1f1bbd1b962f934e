"""Runs the real daemon on loopback and talks to it as a client does."""
import http.client
import io
import json
import os
import socket
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "build/rasterd")).resolve()


class Reply(namedtuple("Reply", "status headers body")):
    def json(self):
        return json.loads(self.body)

    def image(self):
        """The picture as an array of [row, column, RGBA] integers."""
        assert self.status == 200, self.body[:500]
        return np.asarray(Image.open(io.BytesIO(self.body)).convert("RGBA"), dtype=int)

    def warnings(self):
        return self.headers.get_all("Rasterd-Warning", [])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def multipart(files, scene=None):
    """The body and headers of a form with the files of a {name: bytes} dict and an optional scene."""
    fields = [(f'name="file"; filename="{name}"', content) for name, content in files.items()]
    if scene is not None:
        fields.insert(0, ('name="scene"', json.dumps(scene).encode()))
    mark = os.urandom(12).hex()
    pieces = [f"--{mark}\r\nContent-Disposition: form-data; {field}\r\n\r\n".encode() + content + b"\r\n"
              for field, content in fields]
    return b"".join(pieces) + f"--{mark}--\r\n".encode(), {"Content-Type": f"multipart/form-data; boundary={mark}"}


class Daemon:
    """`rasterd serve` with a scratch data folder and library. Leaving the block checks for a clean exit."""

    def __init__(self, *flags, env=None, data_dir=None, before_exec=None, port=None):
        self.folder = tempfile.TemporaryDirectory()
        self.library = Path(self.folder.name, "library")
        self.library.mkdir()
        self.data_dir = Path(data_dir or Path(self.folder.name, "data"))
        self.log = Path(self.folder.name, "log")
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [BINARY, "serve", "--listen", f"127.0.0.1:{self.port}", "--data-dir", self.data_dir,
                   "--library", self.library, *map(str, flags)]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, env={**os.environ, **(env or {})}, stdout=log, stderr=log,
                                            preexec_fn=before_exec)
        self.wait_until_listening()

    def wait_until_listening(self):
        give_up = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < give_up:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except ConnectionRefusedError:
                time.sleep(0.01)
        self.process.kill()
        raise RuntimeError(f"the daemon did not start:\n{self.log.read_text(errors='replace')}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """A daemon that the test did not end itself must drain and exit 0, which sanitizers would prevent."""
        ended_by_test = self.process.returncode is not None
        self.process.terminate()
        try:
            status = self.process.wait(120)
        finally:
            self.process.kill()
            log = self.log.read_text(errors="replace")
            self.folder.cleanup()
        assert ended_by_test or status == 0, log[-6000:]

    def request(self, method, path, body=None, headers=None):
        """A dict is sent as JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, body, headers)

    def render(self, scene):
        return self.post("/v1/render", scene).image()

    def explain(self, scene):
        reply = self.post("/v1/explain", scene)
        assert reply.status == 200, reply.body
        return reply.json()

"""What the tests of jobs share: a Redis server, groups of daemons on one store, and a job that runs until let go."""
import base64
import contextlib
import io
import json
import os
import socket
import struct
import subprocess
import time

from harness import Daemon, free_port
from PIL import Image
from scenes import flat_view, paint, wall

PATIENCE_SECONDS = 90
TOKEN = "sesame"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def eventually(condition, what):
    """Waits for a true value and returns it."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < give_up, f"never happened: {what}"
        time.sleep(0.02)
    return value


class Redis:
    """redis-server on loopback. If durable, it keeps its data across stop and start. TEST_REDIS names another build."""

    def __init__(self, folder, password=None, durable=True):
        self.durable = durable
        self.folder, self.password, self.port = folder, password, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [os.environ.get("TEST_REDIS", "redis-server"), "--bind", "127.0.0.1", "--port", str(self.port),
             "--dir", self.folder, "--save", "", "--appendonly", "yes" if self.durable else "no",
             "--requirepass", self.password or ""], stdout=subprocess.DEVNULL)
        eventually(self.is_listening, "Redis listens")
        eventually(lambda: self.command("PING") == "PONG", "Redis has loaded its data")

    def is_listening(self):
        assert self.process.poll() is None, "redis-server did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()

    def command(self, *words, database=0):
        login = ["--no-auth-warning", "-a", self.password] if self.password else []
        return subprocess.check_output(["redis-cli", "-p", str(self.port), "-n", str(database), *login, *words],
                                       text=True).strip()


class JobDaemon(Daemon):
    def request(self, method, path, body=None, headers=None):
        return super().request(method, path, body, {"Authorization": f"Bearer {TOKEN}", **(headers or {})})

    def listed(self, query=""):
        """Every page's jobs."""
        jobs, path = [], f"/v1/jobs?{query}"
        while path:
            reply = self.request("GET", path)
            assert reply.status == 200, reply.body
            jobs, path = jobs + reply.json()["jobs"], reply.json().get("next")
        return jobs

    def await_readiness(self, code):
        """Until /readyz says that a new job would meet this code, or for None, be taken."""
        eventually(lambda: self.request("GET", "/readyz").json().get("code") == code, f"/readyz gives {code}")

    def await_log(self, text):
        eventually(lambda: text in self.log.read_text(), f"the log says {text}")

    def submit(self, scene, headers=None):
        reply = self.post("/v1/jobs", scene, headers)
        assert reply.status == 202, reply.body
        return reply.json()["id"]

    def job(self, job, wait=0):
        reply = self.request("GET", f"/v1/jobs/{job}?wait={wait}")
        assert reply.status == 200, reply.body
        return reply.json()

    def result(self, job):
        eventually(lambda: self.job(job, wait=10)["status"] not in ("queued", "running"), "the job ends")
        return self.request("GET", f"/v1/jobs/{job}/result")

    def cancel(self, job):
        return self.request("DELETE", f"/v1/jobs/{job}")

    def await_running(self, job, attempts=1):
        def is_running():
            state = self.job(job)
            assert state["status"] in ("queued", "running"), state
            return (state["status"], state["attempts"]) == ("running", attempts)
        eventually(is_running, f"attempt {attempts} starts")
        return job

    def metric(self, name):
        lines = self.request("GET", "/metrics").body.decode().splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"rasterd_{name} "))

    def crash(self):
        self.process.kill()
        self.process.wait()


class Fleet(contextlib.ExitStack):
    """Daemons with one data folder, one library and one store. Each renders on one core, so runs two jobs at once."""

    def __init__(self, folder, store, durable=True):
        super().__init__()
        self.data_dir, self.library = folder / "data", folder / "library"
        self.library.mkdir()
        self.write_load(layers=4000)
        self.redis = None
        if store == "redis":
            self.redis = Redis(folder, durable=durable)
            self.callback(self.redis.stop)

    def start(self, *flags, data_dir=None):
        store = ["--redis", self.redis.url] if self.redis else []
        return self.enter_context(JobDaemon("--library", self.library, "--threads", 1, "--drain-seconds", 0, *store,
                                            *flags, data_dir=data_dir or self.data_dir))

    def write_load(self, layers):
        """The library's load.gltf: one square drawn many times."""
        corners = struct.pack("18f", -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0)
        (self.library / "next").write_text(json.dumps({
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": len(corners),
                         "uri": "data:application/octet-stream;base64," + base64.b64encode(corners).decode()}],
            "bufferViews": [{"buffer": 0, "byteLength": len(corners)}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
                           "min": [-1, -1, 0], "max": [1, 1, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}] * layers,
            "scenes": [{"nodes": list(range(layers))}],
        }))
        (self.library / "next").rename(self.library / "load.gltf")

    def lighten(self):
        """Attempts at endless scenes that start after this finish at once."""
        self.write_load(layers=1)

    def job_files(self):
        return sorted(path.name for path in self.data_dir.glob("jobs/*/*"))


def solid(color, **job):
    return flat_view([wall(paint("Unlit", _Color=color))], job=job)


def raw(mib, **job):
    """A red picture whose result is this large."""
    return solid("#f00", **job) | {"output": {"width": 512, "height": 512 * mib, "format": "rgba", "samples": 1}}


def assert_raw(reply, mib):
    assert reply.status == 200, reply.body[:500]
    assert len(reply.body) == mib << 20 and reply.body[(mib << 19) + 1024:][:4] == b"\xff\0\0\xff"


def occupy(daemon):
    """Fills the daemon's room for jobs of ordinary priority."""
    return [daemon.await_running(daemon.submit(endless(priority="low"))) for _ in range(2)]


def endless(*covers, **job):
    """Minutes of work, until Fleet.lighten. The picture is green, or shows `covers`."""
    layers = {"model": "load.gltf", "position": [0, -0.5, 0],  # the empty top gives progress at once
              "material": paint("BlinnPhong", mode="transparent", _Color="#ffffff80")}
    covers = covers or [cover(_Color="#00ff00")]
    return flat_view([layers, *covers], [{"type": "point", "position": [0, 0, 2]}],
                     output={"width": 2048, "height": 2048}, job=job)


def cover(x=0, **properties):
    return wall(paint("Unlit", tags={"Queue": "Overlay"}, **properties), position=[x, 0, 1])


def png(color):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(file, "PNG")
    return file.getvalue()


def assert_solid(reply, rgb):
    assert (reply.image()[..., :3] == rgb).all()

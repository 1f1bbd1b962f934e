"""What the soak's clients send, and how each reply is judged. An action raises AssertionError if it finds a fault."""
import http.client
import json
import random
import socket
import time
from collections import Counter

import numpy as np
from harness import Reply, multipart
from job_tools import endless, png, solid
from scenes import assert_color, directional, flat_view, paint, wall

JOB_PATIENCE_SECONDS = 120

# Its pixels are too intricate to work out, so they are compared with those of the idle daemon.
SHOWPIECE = {
    "output": {"width": 320, "height": 240},
    "camera": {"position": [0, 2, 5], "look_at": [0, 0.5, 0]},
    "lights": [directional([-1, -2, -1], shadows="soft", shadow_resolution=512),
               {"type": "point", "position": [2, 1, 2], "color": "#ff9050"}],
    "objects": [{"mesh": "plane", "material": paint("Lambert")},
                {"mesh": "sphere", "position": [-1, 0.5, 0], "material": paint("BlinnPhong", _Color="#c03020")},
                {"mesh": "cube", "position": [0, 0.5, 1],
                 "material": paint("BlinnPhong", mode="transparent", _Color="#40a0ff80")}],
}

BAD_REQUESTS = [
    ("POST", "/v1/render", b'{"objects": [', 400),
    ("POST", "/v1/jobs", b"\xff\x00 no scene", 400),
    ("POST", "/v1/render", {"objects": [{"mesh": "teapot of doom"}]}, 422),
    ("POST", "/v1/render", {"objects": [], "outptu": {}}, 422),
    ("POST", "/v1/render", {"objects": [], "output": {"width": 1000000, "height": 1000000}}, 422),
    ("POST", "/v1/render", b"[" * 5000 + b"]" * 5000, 422),
    ("POST", "/v1/render", {"objects": [{"model": "data:model/gltf-binary;base64,Z2xURgIAAAA="}]}, 422),
    ("POST", "/v1/render", flat_view([wall(paint("Unlit", _MainTex="sha256:" + "0" * 64))]), 422),
    ("GET", "/v1/jobs/" + "0" * 32, None, 404),
    ("GET", "/v1/render", None, 405),
]


class Client:
    """Keeps one connection open, and tries again when the queue is full."""

    def __init__(self, daemon, seed, showpiece):
        self.address, self.showpiece = ("127.0.0.1", daemon.port), showpiece
        self.random = random.Random(seed)
        self.connection = http.client.HTTPConnection(*self.address, timeout=JOB_PATIENCE_SECONDS)
        self.statuses, self.counts = Counter(), Counter()

    def send(self, method, path, body=None, headers=None, *, expect):
        for _ in range(100):
            self.connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            response = self.connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
            self.statuses[reply.status] += 1
            if reply.status != 429:
                break
            time.sleep(self.random.random())
        assert reply.status in expect, f"{method} {path} gave {reply.status}: {reply.body[:300]}"
        return reply

    def picture_request(self):
        """A body, its headers and the RGB that it must give. Colours vary, so a mix-up between clients shows."""
        rgb = self.random.choices(range(256), k=3)
        color, expected = "#" + bytes(rgb).hex(), np.array(rgb) / 255
        kind = self.random.choice(["flat", "lit", "part", "showpiece"])
        if kind == "showpiece":
            return SHOWPIECE, {}, self.showpiece / 255
        if kind == "part":
            return *multipart({"t.png": png(color)}, flat_view([wall(paint("Unlit", _MainTex="t.png"))])), expected
        if kind == "flat":
            return solid(color, priority=self.random.choice(["low", "normal", "high"])), {}, expected
        output = {"width": self.random.randint(1, 300), "height": self.random.randint(1, 300), "samples": 4}
        scene = flat_view([wall(paint("Lambert", _Color=color), scale=1000)], [directional([0, -3, -4])], output=output)
        return scene, {}, expected * 0.8

    def check_picture(self, reply, expected):
        assert_color(reply.image(), expected, steps=0.1)
        self.counts["pictures checked"] += 1

    def submit(self, body, headers=None):
        job = self.send("POST", "/v1/jobs", body, headers, expect=[202]).json()["id"]
        self.counts["jobs accepted"] += 1
        return f"/v1/jobs/{job}"

    def outcome(self, job, status):
        give_up = time.monotonic() + JOB_PATIENCE_SECONDS
        while self.send("GET", job + "?wait=10", expect=[200]).json()["status"] in ("queued", "running"):
            assert time.monotonic() < give_up, f"{job} never ended"
        reply = self.send("GET", job + "/result", expect=[status])
        self.counts["jobs accounted for"] += 1
        return reply

    def render(self):
        body, headers, expected = self.picture_request()
        self.check_picture(self.send("POST", "/v1/render", body, headers, expect=[200]), expected)

    def job(self):
        body, headers, expected = self.picture_request()
        headers["Idempotency-Key"] = self.random.randbytes(16).hex()
        job = self.submit(body, headers)
        assert self.send("POST", "/v1/jobs", body, headers, expect=[202]).headers["Location"] == job
        self.check_picture(self.outcome(job, 200), expected)

    def job_with_deleted_asset(self):
        rgb = self.random.choices(range(256), k=3)
        # Bytes after a PNG's end make the asset this client's own.
        asset = self.send("POST", "/v1/assets", png(tuple(rgb)) + self.random.randbytes(16), expect=[201])
        job = self.submit(flat_view([wall(paint("Unlit", _MainTex=asset.json()["ref"]))]))
        self.send("DELETE", asset.headers["Location"], expect=[204])
        self.check_picture(self.outcome(job, 200), np.array(rgb) / 255)

    def failing_job(self):
        self.outcome(self.submit({"objects": [{"model": "absent.glb"}]}), 422)

    def cancelled_job(self):
        job = self.submit(endless())
        time.sleep(self.random.random() / 10)
        self.send("DELETE", job, expect=[200])
        self.outcome(job, 409)

    def late_render(self):
        self.send("POST", "/v1/render", endless(timeout_ms=self.random.randint(1, 100)), expect=[504])

    def bad_request(self):
        *request, status = self.random.choice(BAD_REQUESTS)
        self.send(*request, expect=[status])

    def hang_up(self):
        """Leaves in mid-upload or in mid-render."""
        body = json.dumps(endless()).encode()
        with socket.create_connection(self.address) as connection:
            connection.sendall(b"POST /v1/render HTTP/1.1\r\nHost: [::1]\r\nContent-Length: %d\r\n\r\n" % len(body) +
                               body[:self.random.choice([10, len(body)])])
            time.sleep(self.random.random() / 20)
        self.counts["hang-ups"] += 1

    def probe(self):
        self.send("GET", self.random.choice(["/healthz", "/readyz", "/metrics", "/v1/shaders"]), expect=[200])

    def act(self):
        weights = {self.render: 50, self.job: 15, self.job_with_deleted_asset: 4, self.failing_job: 2,
                   self.cancelled_job: 1, self.late_render: 1, self.bad_request: 22, self.hang_up: 1, self.probe: 4}
        self.random.choices(list(weights), list(weights.values()))[0]()

"""Raw connections, and ways to see what the daemon is doing, so that tests wait on states and not on clocks."""
import http.client
import json
import socket
import time

from harness import Reply
from scenes import directional, flat_view, paint, wall


def flat_color(color="#ff0000", side=40, **output):
    return flat_view([wall(paint("Unlit", _Color=color))], output={"width": side, "height": side} | output)


def layered(layers, side, **sections):
    """Costs layers x 64 lights for each pixel, in a small request."""
    lights = [directional((i / 64, 0, -1), intensity=0.01) for i in range(64)]
    glass = paint("BlinnPhong", mode="transparent", _Color="#ffffff10")
    return flat_view([wall("glass", z=i / layers) for i in range(layers)], lights, materials={"glass": glass},
                     output={"width": side, "height": side}, settings={"pixel_light_count": 64}, **sections)


def endless(**job):
    """A render that outlasts any test: it only ever ends by being stopped."""
    return layered(100, 4096, job=job)


def wait_until(condition, what="the condition"):
    give_up = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < give_up, f"{what} never held"
        time.sleep(0.01)
    return result


def metrics(daemon):
    lines = daemon.request("GET", "/metrics").body.decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name.removeprefix("rasterd_"): float(value) for name, value in pairs}


def wait_for_metrics(daemon, **wanted):
    wait_until(lambda: wanted.items() <= metrics(daemon).items(), wanted)


def log_lines(daemon, **wanted):
    """The whole lines of the log that have these fields."""
    lines = map(json.loads, daemon.log.read_text().split("\n")[:-1])
    return [line for line in lines if wanted.items() <= line.items()]


def wait_for_log(daemon, **wanted):
    return wait_until(lambda: log_lines(daemon, **wanted), wanted)[0]


def connect(daemon):
    return socket.create_connection(("127.0.0.1", daemon.port), timeout=120)


def send_head(daemon, headers, path="/v1/render"):
    connection = connect(daemon)
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n".encode())
    return connection


def send_scene(daemon, scene):
    """The open connection, with the reply still to come."""
    body = json.dumps(scene).encode()
    connection = send_head(daemon, {"Content-Length": len(body)})
    connection.sendall(body)
    return connection


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response.status, response.headers, response.read())


def assert_problem(reply, status, *words):
    assert reply.status == status, reply.body[:500]
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.json()["status"] == status
    for word in words:
        assert word in reply.json()["detail"]

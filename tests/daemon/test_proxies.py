"""What proxies and other people's clients need of the daemon, and the fleet's HAProxy file."""
import contextlib
import io
import json
import socket
import struct
import subprocess
import threading
from types import SimpleNamespace

import pytest
from harness import ROOT, Daemon, free_port, multipart
from PIL import Image
from scenes import assert_color, flat_view, paint, wall
from traffic import (assert_problem, connect, endless, flat_color, read_reply, send_head, send_scene, wait_for_metrics,
                     wait_until)

SCENE = json.dumps(flat_color()).encode()
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(SCENE), SCENE)


@pytest.mark.parametrize("fields, body", [
    (f"Content-Length: {len(SCENE)}\r\nContent-Length: 3", SCENE),
    (f"Content-Length: 0\r\ncontent-length: {len(SCENE)}", SCENE),
    ("Content-Length: 3\r\nTransfer-Encoding: chunked", CHUNKED), ("Transfer-Encoding: gzip, chunked", CHUNKED),
    ("Transfer-Encoding: chunked\r\nTransfer-Encoding: gzip", CHUNKED), ("Transfer-Encoding: identity", SCENE),
    (f"Content-Length : {len(SCENE)}", SCENE), (f"Host: localhost\r\nContent-Length: {len(SCENE)}", SCENE),
], ids=range(8))
def test_an_ambiguous_request_is_refused_and_ends_its_connection(daemon, fields, body):
    with connect(daemon) as connection:
        connection.sendall(f"POST /v1/render HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n\r\n".encode() + body)
        assert read_reply(connection).status == 400
        with contextlib.suppress(ConnectionResetError):
            assert connection.recv(1) == b""


def test_a_list_of_tags_may_take_two_lines(daemon):
    tag = daemon.request("GET", "/").headers["ETag"]
    with connect(daemon) as connection:
        fields = f'If-None-Match: "a"\r\nIf-None-Match: {tag}'
        connection.sendall(f"GET / HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n\r\n".encode())
        assert read_reply(connection).status == 304


def test_a_page_can_read_a_refusal_that_comes_midway():
    with Daemon("--max-body-mib", 1, "--max-upload-seconds", 2, "--cors-origins", "*") as daemon:
        page = {"Origin": "https://app.example", "X-Request-Id": "mine"}
        with send_head(daemon, page | {"Content-Length": 5}) as slow:
            large = daemon.post("/v1/render", iter([b" " * (2 << 20)]), page)
            for status, reply in [(413, large), (408, read_reply(slow))]:
                assert_problem(reply, status)
                assert reply.headers["Access-Control-Allow-Origin"] == page["Origin"]
                assert reply.headers["X-Request-Id"] == "mine"


def test_a_replys_head_fits_in_nginxs_page(daemon):
    library = "".join(f"newmtl m{i}\nmap_Kd {i}{'ü' * 100}.png\n" for i in range(15))
    faces = "".join(f"usemtl m{i}\nf 1/1 2/1 3/1\n" for i in range(15))
    files = {"a.obj": f"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}".encode(), "a.mtl": library.encode()}
    job = daemon.post("/v1/jobs", *multipart(files, {"objects": [{"model": "a.obj"}]})).headers["Location"]
    for reply in [daemon.post("/v1/preview", *multipart(files)), daemon.request("GET", job + "/result?wait=60")]:
        assert sum(len(f"{name}: {value}\r\n") for name, value in reply.headers.items()) < 4096 - 32
        assert len(reply.warnings()) > 8 and reply.warnings()[-1] == "there are more warnings than these"
        assert reply.headers["ETag"] and reply.headers["Rasterd-Width"]


def texel(color):
    Image.new("RGB", (1, 1), color).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize("name, sent, other", [
    ("oak floor.png", "oak%20floor.png", "oak.png"), ("ä.png", "%C3%A4.png", "a.png"),
    ("maps/oak.png", "maps%2Foak.png", "more%2Foak.png"), ("a%20b.png", "a%20b.png", "a%2520b.png"),
    ("a b.png", "a b.png", "a%20b.png"), ("100%.png", "100%25.png", "100.png"),
])
def test_file_names_may_be_percent_encoded_as_aiohttp_sends_them(daemon, name, sent, other):
    scene = flat_view([wall(paint("Unlit", _MainTex=name))])
    reply = daemon.post("/v1/render", *multipart({other: texel("blue"), sent: texel("red")}, scene))
    assert_color(reply.image(), (1, 0, 0))
    assert reply.warnings() == [f'the part "{other}" was not used']


@contextlib.contextmanager
def name_server(count):
    """Answers any question for IPv4 addresses with 127.0.0.1 and its next neighbours, as Docker does for replicas."""
    def answer():
        while (received := server.recvfrom(4096))[0]:
            query, client = received
            question = query[12:query.index(0, 12) + 5]
            hosts = range(1, count + 1) if question.endswith(b"\0\1\0\1") else []
            records = [b"\xc0\x0c" + struct.pack(">HHIH", 1, 1, 60, 4) + bytes([127, 0, 0, host]) for host in hosts]
            server.sendto(query[:2] + struct.pack(">5H", 0x8180, 1, len(records), 0, 0) + question + b"".join(records),
                          client)

    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        (thread := threading.Thread(target=answer)).start()
        try:
            yield server.getsockname()[1]
        finally:
            server.sendto(b"", server.getsockname())
            thread.join()


def test_the_fleets_proxy_finds_32_daemons_and_passes_a_hang_up_on(tmp_path):
    front = SimpleNamespace(port=free_port())
    with Daemon("--threads", 1) as daemon, name_server(32) as dns_port:
        config = (ROOT / "deploy/haproxy.cfg").read_text().replace("bind :8080", f"bind 127.0.0.1:{front.port}")
        config = config.replace("parse-resolv-conf", f"nameserver test 127.0.0.1:{dns_port}")
        config = config.replace("global\n", f"global\n    stats socket {tmp_path}/stats\n")
        (tmp_path / "cfg").write_text(config.replace("rasterd:8080", f"rasterd:{daemon.port}"))

        def only_the_real_one_is_up():
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as stats:
                stats.connect(f"{tmp_path}/stats")
                stats.sendall(b"show servers state daemons\n")
                rows = [line.split() for line in stats.makefile() if " daemons " in line]
                up = [row[4] for row in rows if row[5] == "2"]
                return len({row[4] for row in rows}) == 32 and up == ["127.0.0.1"]

        with subprocess.Popen(["/usr/sbin/haproxy", "-db", "-f", tmp_path / "cfg"], stderr=subprocess.DEVNULL) as proxy:
            try:
                wait_until(only_the_real_one_is_up)
                with send_scene(front, endless()):
                    wait_for_metrics(daemon, renders_running=1)
                wait_for_metrics(daemon, renders_cancelled_total=1)
            finally:
                proxy.kill()

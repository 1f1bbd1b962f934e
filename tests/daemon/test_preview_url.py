"""GET /v1/preview: its tags, what caches are told, and who may embed it."""
import socket

import model_files as m
import pytest
from harness import Daemon
from job_tools import TOKEN, JobDaemon
from model_views import png, preview
from packed_files import TEXTURED, zipped

STL = m.binary_stl()
FOR_GOOD = "max-age=31536000, immutable"
IMG = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "image"}


def get(daemon, name, tag=None, headers=None, query="width=64&height=64"):
    return daemon.request("GET", f"/v1/preview?{query}&name={name}",
                          headers=(headers or {}) | ({"If-None-Match": tag} if tag else {}))


def upload(daemon, content):
    return daemon.post("/v1/assets", content).json()["ref"]


def test_an_asset_is_cached_for_good_and_not_rendered_again(daemon):
    ref = upload(daemon, STL)
    reply = get(daemon, ref)
    tag = reply.headers["ETag"]
    assert (reply.image() == preview(daemon, STL).image()).all()
    assert reply.headers["Cache-Control"] == f"public, {FOR_GOOD}"
    for known in tag, f'"other", W/{tag}':
        again = get(daemon, ref, known, query="height=64&width=64")
        assert (again.status, again.headers["ETag"]) == (304, tag)
        assert int(again.headers["Content-Length"]) == len(reply.body)
        assert again.headers["Cache-Control"] == reply.headers["Cache-Control"]
        assert "render;dur=0.000, encode;dur=0.000" in again.headers["Server-Timing"]
    assert get(daemon, ref, "*").status == 304
    assert get(daemon, ref, tag, query="width=64&height=65").status == 200
    assert get(daemon, upload(daemon, m.text_stl()), tag).status == 200
    assert get(daemon, upload(daemon, zipped(TEXTURED))).headers["Cache-Control"] == f"public, {FOR_GOOD}"
    assert get(daemon, upload(daemon, m.textured_obj("lost.mtl"))).headers["Cache-Control"] == "public, no-cache"


def test_a_304_and_a_head_send_nothing_but_their_headers(daemon):
    ref = upload(daemon, STL)
    line = f"/v1/preview?width=64&height=64&name={ref} HTTP/1.1\r\nHost: localhost\r\n"
    tag = get(daemon, ref).headers["ETag"]
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=60) as link:
        link.sendall(f"GET {line}If-None-Match: {tag}\r\n\r\nHEAD {line}Connection: close\r\n\r\n".encode())
        replies = link.makefile("rb").read().split(b"\r\n\r\n")
    assert [reply[:12] for reply in replies] == [b"HTTP/1.1 304", b"HTTP/1.1 200", b""]


@pytest.mark.parametrize("flags", [[], ["--cache-mib", 0]], ids=["cached", "decoded each time"])
def test_a_library_files_tag_follows_its_side_files(flags):
    with Daemon(*flags) as daemon:
        (daemon.library / "maps").mkdir()
        tag = None
        for name, content in *TEXTURED.items(), ("maps/t.png", png([[[1, 0, 0]]])):
            (daemon.library / name).write_bytes(content)
            reply = get(daemon, "a.obj", tag)
            assert (reply.status, reply.headers["Cache-Control"]) == (200, "public, no-cache")
            tag = reply.headers["ETag"]
            assert get(daemon, "a.obj", tag).status == 304
        (daemon.library / "a.obj").unlink()
        assert get(daemon, "a.obj", tag).status == 404


def test_refusals_are_not_cached(daemon):
    for name, status in ("nothing.glb", 404), ("sha256:" + "0" * 64, 404), ("", 422), ("../a.stl", 422):
        reply = get(daemon, name, "*")
        assert (reply.status, reply.headers["Cache-Control"]) == (status, "no-store")


def test_a_token_makes_it_private():
    with JobDaemon("--token", TOKEN) as daemon:
        ref = upload(daemon, STL)
        assert get(daemon, ref).headers["Cache-Control"] == f"private, {FOR_GOOD}"
        assert get(daemon, ref, "*", {"Authorization": "Bearer wrong"}).status == 401


def test_only_listed_pages_may_embed_it():
    with Daemon("--cors-origins", "https://shop.example") as daemon:
        ref = upload(daemon, STL)
        allowed = get(daemon, ref, headers=IMG | {"Referer": "https://shop.example/"})
        assert (allowed.status, allowed.headers["Vary"]) == (200, "Origin")
        again = get(daemon, ref, allowed.headers["ETag"], IMG | {"Origin": "https://shop.example"})
        assert (again.status, again.headers["Access-Control-Allow-Origin"]) == (304, "https://shop.example")
        for headers in IMG, IMG | {"Referer": "https://shop.example.net/"}, {"Host": "rebound.example"}:
            assert get(daemon, ref, "*", headers).status == 403

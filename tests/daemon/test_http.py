"""Routes, headers and forms."""
import http.client
import io
import json
import re
import socket
import subprocess

import pytest
from harness import ROOT, Daemon, Reply, multipart
from PIL import Image
from scenes import assert_color, flat_view, paint, wall
from traffic import assert_problem, connect, flat_color, log_lines, metrics, wait_for_log, wait_for_metrics

RED = json.dumps(flat_color()).encode()


def png_of(color):
    file = io.BytesIO()
    Image.new("RGB", (1, 1), color).save(file, "PNG")
    return file.getvalue()


def textured(name):
    return flat_view([wall(paint("Unlit", _MainTex=name))])


@pytest.mark.parametrize("content_type", ["application/json", "application/x-www-form-urlencoded", "text/plain",
                                          "multipart/form-data; boundary=x"])
def test_a_scene_may_have_any_content_type(daemon, content_type):
    reply = daemon.post("/v1/render", RED, {"Content-Type": content_type})
    assert reply.headers["Content-Type"] == "image/png"
    assert_color(reply.image(), (1, 0, 0))


def test_a_chunked_body(daemon):
    chunks = iter([RED[:9], RED[9:], b" " * 700_000])
    assert_color(daemon.post("/v1/render", chunks).image(), (1, 0, 0))


def test_a_large_raw_reply_arrives_whole(daemon):
    reply = daemon.post("/v1/render", flat_color("#102030", 1500, format="rgba"))
    assert reply.body == b"\x10\x20\x30\xff" * 1500 * 1500


def test_server_timing_names_the_stages(daemon):
    timing = daemon.post("/v1/render", RED).headers["Server-Timing"]
    assert re.fullmatch(r"queue;dur=[\d.]+, parse;dur=[\d.]+, render;dur=[\d.]+, encode;dur=[\d.]+", timing)


@pytest.mark.parametrize("padding", [0, 100_000], ids=["small", "large"])
def test_errors_are_problems_wherever_the_scene_is_parsed(daemon, padding):
    broken = daemon.post("/v1/render", b'{\n "objects": nope' + b" " * padding)
    assert_problem(broken, 400)
    assert broken.json()["line"] == 2
    invalid = daemon.post("/v1/render", b'{"objects": [], "output": {"width": -1}}' + b" " * padding)
    assert_problem(invalid, 422)
    assert invalid.json()["pointer"] == "/output/width"


def test_an_empty_or_compressed_body_is_refused(daemon):
    assert_problem(daemon.post("/v1/render"), 400)
    assert_problem(daemon.post("/v1/render", b"\x1f\x8b", {"Content-Encoding": "gzip"}), 400, "gzip")


def test_unknown_routes_and_methods(daemon):
    assert_problem(daemon.request("GET", "/v1/nothing"), 404, "/v1/nothing")
    assert_problem(daemon.post("/v1/nothing", b"x" * 20_000_000), 404)
    assert_problem(daemon.request("GET", "/playground/nothing.js"), 404)
    for method, path, allowed in [("GET", "/v1/render", "POST, OPTIONS"), ("POST", "/healthz", "GET, HEAD, OPTIONS"),
                                  ("PUT", "/v1/jobs/x", "GET, HEAD, DELETE, OPTIONS")]:
        reply = daemon.request(method, path)
        assert_problem(reply, 405)
        assert reply.headers["Allow"] == allowed


def test_one_connection_outlives_errors_head_and_304(daemon):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port)

    def ask(*request):
        connection.request(*request)
        response = connection.getresponse()
        assert not response.will_close
        return Reply(response.status, response.headers, response.read())

    assert ask("GET", "/nothing").status == 404
    assert ask("POST", "/v1/render", b"{").status == 400
    assert int(ask("HEAD", "/v1/shaders").headers["Content-Length"]) == len(ask("GET", "/v1/shaders").body)
    tag = ask("POST", "/v1/render", RED).headers["ETag"]
    assert ask("POST", "/v1/render", RED, {"If-None-Match": tag}).status == 304
    assert_color(ask("POST", "/v1/render", RED).image(), (1, 0, 0))
    connection.close()


def test_etag_follows_a_changed_library_file(daemon):
    texture, scene = daemon.library / "changing.png", textured("changing.png")
    texture.write_bytes(png_of("lime"))
    tag = daemon.post("/v1/render", scene).headers["ETag"]
    unchanged = daemon.post("/v1/render", scene, {"If-None-Match": f'"other", W/{tag}'})
    assert (unchanged.status, unchanged.body, unchanged.headers["ETag"]) == (304, b"", tag)
    texture.write_bytes(png_of("blue"))
    assert_color(daemon.post("/v1/render", scene, {"If-None-Match": tag}).image(), (0, 0, 1))


def test_etag_tells_shapes_and_late_bytes_apart(daemon):
    def tag(width, height, *objects):
        scene = flat_view(objects, output={"width": width, "height": height, "format": "rgba"})
        return daemon.post("/v1/render", scene).headers["ETag"]

    speck = wall(paint("Unlit"), scale=0.02, position=[0, -0.99, 0])
    assert len({tag(400, 800), tag(800, 400), tag(400, 800, speck)}) == 3


def test_curl_sends_a_scene_and_its_files(daemon, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(textured("my tile.png")))
    (tmp_path / "my tile.png").write_bytes(png_of("lime"))
    for scene_part in ["scene=@scene.json", "scene=<scene.json"]:
        command = ["curl", "-sf", "--noproxy", "*", "-F", "file=@my tile.png", "-F", scene_part,
                   daemon.url + "/v1/render"]
        assert_color(Reply(200, None, subprocess.check_output(command, cwd=tmp_path)).image(), (0, 1, 0))


@pytest.mark.parametrize("spelling", ['Multipart/Form-Data; boundary="{}"', "multipart/form-data;boundary={}; a=b"])
def test_boundary_spellings(daemon, spelling):
    body, headers = multipart({"t.png": png_of("lime")}, textured("t.png"))
    content_type = spelling.format(headers["Content-Type"].split("=")[1])
    assert_color(daemon.post("/v1/render", body, {"Content-Type": content_type}).image(), (0, 1, 0))


def test_bad_forms_say_what_is_wrong(daemon):
    assert_problem(daemon.post("/v1/render", *multipart({"t.png": b"x"})), 400, '"scene"')
    body, headers = multipart({"t.png": b"x" * 100}, flat_color())
    assert_problem(daemon.post("/v1/render", body[:-60], headers), 400, "cut short")
    twice = body.replace(b'name="file"', b'name="scene"')
    assert_problem(daemon.post("/v1/render", twice, headers), 400, "two parts")
    body, headers = multipart({"w": b"256"})
    option = body.replace(b'name="file"; filename="w"', b'name="width"')
    assert_problem(daemon.post("/v1/preview", option, headers), 400, "width", "query")


def test_preview_takes_its_options_from_the_query(daemon):
    triangle = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    direct = daemon.post("/v1/preview?width=30&height=20&name=a.obj&background=%2300f", triangle).image()
    assert direct.shape == (20, 30, 4)
    assert_color(direct[0, 0], (0, 0, 1, 1))
    form = daemon.post("/v1/preview?width=30&height=20&background=%2300f", *multipart({"a.obj": triangle}))
    assert (form.image() == direct).all()


def test_each_warning_is_a_header(daemon):
    reply = daemon.post("/v1/preview?name=a.obj", b"mtllib gone.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert any("gone.mtl" in warning for warning in reply.warnings())


def test_the_playground_and_the_examples_are_built_in(daemon):
    home = daemon.request("GET", "/")
    assert home.body == (ROOT / "clients/playground/index.html").read_bytes()
    assert home.headers["Content-Type"].startswith("text/html")
    assert "default-src 'self'" in home.headers["Content-Security-Policy"]
    assert daemon.request("GET", "/", headers={"If-None-Match": home.headers["ETag"]}).status == 304
    for file in (ROOT / "clients/playground").glob("*.*"):
        reply = daemon.request("GET", f"/playground/{file.name}")
        assert reply.body == file.read_bytes()
        assert reply.headers["Content-Type"] != "application/octet-stream"
    examples = {file.stem: file for file in (ROOT / "clients/examples").glob("*.json")}
    assert sorted(daemon.request("GET", "/examples/index.json").json()) == sorted(examples)
    for name, file in examples.items():
        assert daemon.request("GET", f"/examples/{name}.json").body == file.read_bytes()


def test_descriptions_are_served(daemon):
    assert daemon.request("GET", "/openapi.json").json()["openapi"].startswith("3.1")
    assert "objects" in daemon.request("GET", "/schema/scene.json").json()["properties"]
    assert b"BlinnPhong" in daemon.request("GET", "/v1/shaders").body


def test_one_log_line_a_request_with_its_id(daemon):
    given = daemon.post("/v1/render?secret=hidden", RED, {"X-Request-Id": "trace-1"})
    assert given.headers["X-Request-Id"] == "trace-1"
    line = wait_for_log(daemon, request_id="trace-1")
    assert {"method": "POST", "path": "/v1/render", "status": 200, "client": "127.0.0.1",
            "request_bytes": len(RED), "reply_bytes": len(given.body)}.items() <= line.items()
    assert line["render_ms"] <= line["duration_ms"]
    assert len(log_lines(daemon, request_id="trace-1")) == 1
    assert "hidden" not in daemon.log.read_text()


def test_odd_text_stays_text_in_the_log(daemon):
    made = daemon.request("GET", "/a%22%0A%FF%5C", headers={"X-Request-Id": 'a"b'}).headers["X-Request-Id"]
    assert re.fullmatch("[0-9a-f]{16}", made)
    assert wait_for_log(daemon, request_id=made)["path"] == '/a"\n\xff\\'


def test_metrics_count_what_happened():
    with Daemon("--threads", 3) as daemon:
        (daemon.library / "t.png").write_bytes(png_of("lime"))
        for _ in range(3):
            daemon.render(textured("t.png"))
        daemon.post("/v1/render", b"{")
        wait_for_metrics(daemon, **{'requests_total{status="400"}': 1, 'refusals_total{code="not_json"}': 1})
        wait_for_metrics(daemon, threads=3, queue_depth=0, renders_running=0, memory_used_bytes=0)
        seen = metrics(daemon)
        assert seen["cache_hits_total"] >= 2 and seen["cache_misses_total"] >= 1
        assert seen['stage_seconds_count{stage="render"}'] == 3
        assert seen['stage_seconds_bucket{stage="encode",le="+Inf"}'] == 3


@pytest.mark.parametrize("sent", [b"POST /v1/ren", b"POST /v1/render HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"])
def test_a_connection_that_ends_with_its_last_bytes_is_closed_without_a_timeout(sent):
    with Daemon("--max-idle-seconds", 3600, "--max-upload-seconds", 3600) as daemon:
        for _ in range(20):
            with connect(daemon) as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)  # the bytes go out with the FIN
                connection.sendall(sent)
        wait_for_metrics(daemon, connections=1)

"""How a scene's file names reach parts, assets and the library, and nothing else."""
import base64
import io
import json
import os
from urllib.parse import quote

import pytest
from harness import multipart
from PIL import Image
from scenes import assert_color, flat_view, paint, wall

RED, GREEN = (1, 0, 0), (0, 1, 0)


def swatch(color):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), tuple(255 * channel for channel in color)).save(file, "PNG", compress_level=0)
    return file.getvalue()


def showing(name):
    return flat_view([wall(paint("Unlit", _MainTex=name))])


def test_every_kind_of_name(daemon):
    (daemon.library / "names ❤").mkdir()
    (daemon.library / "names ❤/green.png").write_bytes(swatch(GREEN))
    asset = daemon.post("/v1/assets", swatch(GREEN)).json()["ref"]
    for name in (asset, "names ❤/green.png", ".\\names ❤\\green.png", "data:image/png," + quote(swatch(GREEN)),
                 "data:image/png;base64," + base64.encodebytes(swatch(GREEN)).decode()):
        assert_color(daemon.render(showing(name)), GREEN)


def test_a_part_hides_a_library_file_for_one_request(daemon):
    (daemon.library / "hidden.png").write_bytes(swatch(RED))
    scene = showing("hidden.png")
    assert_color(daemon.render(scene), RED)
    assert_color(daemon.post("/v1/render", *multipart({"hidden.png": swatch(GREEN)}, scene)).image(), GREEN)
    assert_color(daemon.render(scene), RED)


def test_a_changed_file_is_read_again_even_with_its_old_size_and_date(daemon):
    path = daemon.library / "changing.png"
    for color in (RED, GREEN) * 5:
        path.write_bytes(swatch(color))
        os.utime(path, (1, 1))
        assert_color(daemon.render(showing(path.name)), color)
    path.unlink()
    assert daemon.post("/v1/render", showing(path.name)).status == 422


def test_a_cached_file_is_not_read(daemon):
    def bytes_read():
        with open(f"/proc/{daemon.process.pid}/io") as counters:
            return int(counters.readline().split()[1])

    (daemon.library / "padded.png").write_bytes(swatch(GREEN) + bytes(4 << 20))
    start = bytes_read()
    for _ in range(3):
        assert_color(daemon.render(showing("padded.png")), GREEN)
    assert (bytes_read() - start) >> 22 == 1


def test_nothing_outside_the_library_is_read(daemon):
    outside = daemon.library.parent / "outside.png"
    outside.write_bytes(swatch(RED))
    (daemon.library / "leak.png").symlink_to(outside)
    os.mkfifo(daemon.library / "pipe.png")
    for name, reason in (("../outside.png", "outside the library"), ("leak.png", "outside the library"),
                         (str(outside), "absolute"), (f"file://{outside}", "URL"), (f"{daemon.url}/a.png", "URL"),
                         ("pipe.png", "regular file"), ("sha256:" + "0" * 64, "0000"), ("absent.png", "absent.png")):
        reply = daemon.post("/v1/render", showing(name))
        assert reply.status == 422 and reason in reply.json()["detail"], reply.body
        assert reply.json()["pointer"] == "/objects/0/material/properties/_MainTex"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_scenes_as_windows_saves_them(daemon, encoding):
    text = json.dumps(flat_view([wall(paint("Unlit", _Color=GREEN), name="❤")]), indent=1, ensure_ascii=False)
    assert_color(daemon.render(text.replace("\n", "\r\n").encode(encoding)), GREEN)


def test_what_is_not_json_has_a_place(daemon):
    problem = daemon.post("/v1/render", b'{\n "objects": [],\n "objects": []}').json()
    assert (problem["status"], problem["line"], problem["column"]) == (400, 3, 10)


@pytest.mark.parametrize("body, setting", [(b"[" * 100000, "max_json_depth"),
                                           (b"[" + b"0," * 4000000, "max_json_values")], ids=["deep", "long"])
def test_json_past_a_limit(daemon, body, setting):
    reply = daemon.post("/v1/render", body)
    assert reply.status == 422 and setting in reply.json()["detail"]

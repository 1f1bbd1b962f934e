"""JPEG and WebP, against the same picture as PNG."""
import io
import json
import struct
import zipfile

import model_files as m
import numpy as np
import pytest
from model_views import assert_refused, preview
from PIL import Image, ImageSequence
from pictures import random_texels, texture
from command import assert_fails, rasterd
from scenes import flat_view, paint, wall

STL = m.binary_stl()


def opened(reply):
    assert reply.status == 200, reply.body
    return Image.open(io.BytesIO(reply.body))


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_webp_keeps_alpha_and_is_lossless_at_100(daemon, compression):
    exact = preview(daemon, STL).image()
    lossless, lossy = (preview(daemon, STL, f"format=webp&compression={compression}&{quality}")
                       for quality in ("quality=100", ""))
    assert lossy.headers["Content-Type"] == "image/webp" and not lossless.warnings()
    assert (lossless.image() == exact).all() and (lossy.image()[..., 3] == exact[..., 3]).all()
    assert np.abs(lossy.image() - exact)[exact[..., 3] == 255].mean() < 3


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_jpeg_lays_what_is_transparent_on_white(daemon, compression):
    exact = preview(daemon, STL, "background=0000ff80").image()
    reply = preview(daemon, STL, f"background=0000ff80&format=jpeg&quality=100&compression={compression}")
    alpha = exact[..., 3:] / 255
    assert np.abs(reply.image()[..., :3] - (exact[..., :3] * alpha + 255 * (1 - alpha))).max() < 4
    assert reply.headers["Content-Type"] == "image/jpeg"
    assert ("progressive" in opened(reply).info) == (compression == "small")


@pytest.mark.parametrize("kind", ["jpeg", "webp"])
def test_quality_trades_size_for_error(daemon, kind):
    def render(**output):
        noise = paint("Unlit", _MainTex=texture(random_texels(100, 100)))
        return daemon.post("/v1/render", flat_view([wall(noise)], output={"width": 201, "height": 199, **output}))

    replies = [render(format=kind, quality=quality) for quality in (5, 60, 100)]
    sizes = [len(reply.body) for reply in replies]
    errors = [np.abs(reply.image() - render().image()).mean() for reply in replies]
    assert sizes[0] < sizes[1] and errors[0] > errors[1] > errors[2] and errors[2] < 1


def test_an_animated_webp_has_every_frame_and_keeps_time(daemon):
    query = "frames=6&layout=animated&fps=30"
    reply = preview(daemon, STL, f"{query}&format=webp&quality=100")
    frames = [np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(opened(reply))]
    wanted = np.frombuffer(preview(daemon, STL, f"{query}&format=rgba").body, np.uint8).reshape(6, 64, 64, 4)
    assert (np.array(frames)[..., 3] == wanted[..., 3]).all() and (frames == wanted)[wanted[..., 3] > 0].all()
    durations = [struct.unpack_from("<H", chunk, 16)[0] for chunk in reply.body.split(b"ANMF")[1:]]
    assert durations == [33, 34, 33, 33, 34, 33] and opened(reply).info["loop"] == 0
    assert opened(preview(daemon, STL, "frames=6&format=jpeg")).size == (192, 128)


def test_frames_in_a_zip_take_the_format(daemon):
    with zipfile.ZipFile(io.BytesIO(preview(daemon, STL, "frames=2&layout=zip&format=jpeg").body)) as archive:
        assert archive.namelist() == ["000.jpg", "001.jpg"] and Image.open(archive.open("001.jpg")).format == "JPEG"


@pytest.mark.parametrize("query, cause", [
    ("format=jpeg&frames=2&layout=animated", "animation"), ("format=webp&buffer=depth&quality=100", "depth"),
    ("format=webp&buffer=id", "lossless"), ("format=jpeg&quality=0", "quality"),
    ("format=webp&frames=300&columns=1", "16383")])
def test_what_a_format_cannot_hold_is_refused(daemon, query, cause):
    assert_refused(preview(daemon, STL, query), cause)


def test_quality_is_idle_for_png(daemon):
    assert "no effect" in preview(daemon, STL, "quality=50").warnings()[0]


def test_the_outputs_extension_gives_the_format(tmp_path):
    (tmp_path / "a.stl").write_bytes(STL)
    (tmp_path / "a.json").write_text(json.dumps({"objects": [{"mesh": "cube"}]}))
    for source, name, kind in (("a.stl", "o.JPG", "JPEG"), ("a.stl", "o.webp", "WEBP"), ("a.json", "o.jpeg", "JPEG"),
                               ("a.json", "o", "PNG")):
        assert rasterd("render", tmp_path / source, "-o", tmp_path / name).returncode == 0
        assert Image.open(tmp_path / name).format == kind
    assert_fails(rasterd("render", tmp_path / "a.stl", "-o", tmp_path / "o.gif"), 2, ".webp")

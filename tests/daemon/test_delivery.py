"""The forms that a picture comes back in: PNG, raw pixels, depth, sprite sheets and animations."""
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scenes import SIDE, assert_color, flat_view, paint, wall


def still_life(**output):
    objects = [{"mesh": "torus", "rotation": [40, 0, 20], "material": paint("BlinnPhong", _Color="#d08030")},
               {"mesh": "cube", "scale": 0.4, "position": [0.6, 0, 0]}]
    return {"output": {"width": 301, "height": 203} | output, "objects": objects}


def size_of(reply):
    return int(reply.headers["Rasterd-Width"]), int(reply.headers["Rasterd-Height"])


def chunks_of(png):
    """Checks each CRC, which Pillow does not."""
    at = 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at:at + 4], "big")
        assert zlib.crc32(png[at + 4:end]) == int.from_bytes(png[end:end + 4], "big")
        yield png[at + 4:at + 8], png[at + 8:end]
        at = end + 4


@pytest.mark.parametrize("background, mode", [("#203040", "RGB"), ("transparent", "RGBA")])
def test_every_format_has_the_same_pixels(daemon, background, mode):
    raw, fast, small = (daemon.post("/v1/render", still_life(background=background, **form))
                        for form in ({"format": "rgba"}, {}, {"compression": "small"}))
    assert raw.headers["Content-Type"] == "application/octet-stream" and fast.headers["Content-Type"] == "image/png"
    assert size_of(raw) == size_of(fast) == (301, 203)
    pixels = np.frombuffer(raw.body, np.uint8).reshape(203, 301, 4)
    assert len(np.unique(pixels)) > 100
    assert (fast.image() == pixels).all() and (small.image() == pixels).all()
    assert Image.open(io.BytesIO(fast.body)).mode == mode
    assert len(small.body) < len(fast.body)


def test_depth_as_floats_and_as_sixteen_bits(daemon):
    objects = [wall({}, z=-7, scale=[2, 1, 1]), wall({}, z=2.5, scale=0.5)]
    expected = np.zeros((SIDE, SIDE))
    expected[10:30] = 12
    expected[15:25, 15:25] = 2.5
    raw, png = (daemon.post("/v1/render", flat_view(objects, output={"buffer": "depth", "format": form}))
                for form in ("rgba", "png"))
    assert np.allclose(np.frombuffer(raw.body, "<f4").reshape(SIDE, SIDE), expected, atol=1e-4)
    image, scale = Image.open(io.BytesIO(png.body)), png.headers["Rasterd-Depth-Scale"]
    assert image.text == {"Rasterd-Depth-Scale": scale}
    assert np.asarray(image).max() == 65535
    assert np.allclose(np.asarray(image) * float(scale), expected, atol=float(scale))


def test_depth_of_nothing(daemon):
    reply = daemon.post("/v1/render", flat_view([], output={"buffer": "depth"}))
    assert not np.asarray(Image.open(io.BytesIO(reply.body))).any()
    assert float(reply.headers["Rasterd-Depth-Scale"]) > 0


def test_a_sheet_has_its_frames_in_rows_and_background_after_them(daemon):
    def sheet(columns):
        frames = {"count": 5, "turntable": True, "columns": columns}
        return daemon.post("/v1/render", still_life(width=30, height=20, background="#336699", frames=frames))

    reply, frames = sheet(3), np.split(sheet(1).image(), 5)
    assert size_of(reply) == (90, 40)
    assert (reply.headers["Rasterd-Frames"], reply.headers["Rasterd-Columns"]) == ("5", "3")
    cells = [cell for row in np.split(reply.image(), 2) for cell in np.split(row, 3, axis=1)]
    assert len({frame.tobytes() for frame in frames}) == 5
    assert all((cell == frame).all() for cell, frame in zip(cells, frames))
    assert_color(cells[5], [0.2, 0.4, 0.6, 1], 0)


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_an_animation_has_the_frames_of_the_sheet(daemon, compression):
    def frames(form="png", **keys):
        return daemon.post("/v1/render", still_life(background="transparent", compression=compression, format=form,
                                                    frames={"count": 3, "turntable": True} | keys))

    reply, column = frames(layout="animated", fps=12.5), frames(columns=1).image()
    assert size_of(reply) == (301, 203) and reply.headers["Rasterd-Frames"] == "3"
    animation = Image.open(io.BytesIO(reply.body))
    assert (animation.n_frames, animation.info["loop"], animation.info["duration"]) == (3, 0, 80)
    for index, expected in enumerate(np.split(column, 3)):
        animation.seek(index)
        assert (np.asarray(animation) == expected).all()
    numbers = [struct.unpack_from(">I", body)[0] for kind, body in chunks_of(reply.body) if kind in (b"fcTL", b"fdAT")]
    assert numbers == list(range(len(numbers)))
    assert frames("rgba", layout="animated").body == np.uint8(column).tobytes()


def test_a_render_texture_that_sees_itself_is_refused(daemon):
    screen = {"width": 8, "height": 8, "camera": {"position": [0, 0, 3]}}
    for name, pointer in (("a/b", "/textures/a~1b/camera"), (screen, "/objects/0/material/properties/_MainTex/camera")):
        reply = daemon.post("/v1/render", flat_view([wall(paint("Unlit", _MainTex=name))], textures={"a/b": screen}))
        assert reply.status == 422 and "cycle" in reply.json()["detail"] and reply.json()["pointer"] == pointer

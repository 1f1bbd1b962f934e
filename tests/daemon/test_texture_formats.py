"""The image formats that the confined importer decodes, each drawn a texel to a pixel."""
import io
import re
import struct

import model_files
import numpy as np
import pytest
import texture_files as t
from harness import Daemon, multipart
from model_views import flat
from PIL import Image
from scenes import SIDE, flat_view, paint, wall

RANDOM = np.random.default_rng(8)
RGBA = RANDOM.integers(0, 256, (SIDE, SIDE, 4), np.uint8)
RGBA[:, :4] = RGBA[:, :1]  # something to make runs of
RGBA[..., 3] |= 128
RGB, GREY = RGBA[..., :3], RGBA[..., :1]
INDICES, PALETTE = RGBA[..., 0] % 16, RANDOM.integers(0, 256, (256, 3), np.uint8)
OPACITY = RGBA[..., 3:] / 255
BLOCKS = RANDOM.bytes(SIDE * SIDE)


def show(daemon, content, mode="transparent"):
    scene = flat_view([wall(paint("Unlit", _MainTex="t", mode=mode))],
                      output={"background": "transparent"}, textures={"t": {"source": "image", "filter": "point"}})
    return daemon.post("/v1/render", *multipart({"image": content}, scene))


def saved(pixels, kind, **options):
    image = Image.fromarray(np.squeeze(pixels))
    if pixels is INDICES:
        image.putpalette(PALETTE.tobytes())
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def over(grey):
    return np.uint8(np.dstack([RGB * OPACITY + grey * (1 - OPACITY) + 0.5, RGBA[..., 3]]))


def by_pillow(content):
    return content, np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"))


def deep(pixels):
    return pixels.astype(np.uint16) * 257


FILES = {
    "tga": (saved(RGB, "TGA"), RGB),
    "tga with runs": (saved(RGBA, "TGA", rle=True, orientation=1), RGBA),
    "tga grey": (saved(GREY, "TGA"), GREY),
    "tga with a palette": (saved(INDICES, "TGA", rle=True), PALETTE[INDICES]),
    "tga from the right": (t.tga(RGBA, 8 | 16), RGBA),
    "tga with an empty fourth byte": (t.tga(RGBA * [1, 1, 1, 0], 32), RGB),
    "tga with undeclared alpha": (t.tga(RGBA, 0), RGBA),
    "tga with an unused palette": (t.tga(RGB, 0, 5), RGB),
    "bmp": (saved(RGB, "BMP"), RGB),
    "bmp with a palette": (saved(INDICES, "BMP"), PALETTE[INDICES]),
    "bmp from the top, after a gap": (t.bmp(SIDE, -SIDE, 24, 0, bytes(10), RGB[..., ::-1].tobytes()), RGB),
    "bmp with masks": (t.bmp(SIDE, SIDE, 32, 3, struct.pack("<3I", 255, 255 << 8, 255 << 16), RGBA[::-1].tobytes()),
                       RGB),
    "bmp with runs of bytes": (t.bmp_with_runs(INDICES, PALETTE, 8), PALETTE[INDICES]),
    "bmp with runs of nibbles": (t.bmp_with_runs(INDICES, PALETTE[:16], 4), PALETTE[INDICES]),
    "gif": (saved(INDICES, "GIF", interlace=True), PALETTE[INDICES]),
    "gif with a clear colour": by_pillow(saved(INDICES, "GIF", transparency=3)),
    "tiff lzw": (saved(RGBA, "TIFF", compression="tiff_lzw"), RGBA),
    "tiff deflate": (saved(RGB, "TIFF", compression="tiff_adobe_deflate"), RGB),
    "tiff jpeg": by_pillow(saved(RGB, "TIFF", compression="jpeg")),
    "tiff with a palette": (saved(INDICES, "TIFF"), PALETTE[INDICES]),
    "tiff with multiplied alpha": (t.tiff(over(0), 1), RGBA),
    "tiff of 16 bits": (t.tiff(deep(RGBA), 2, ">"), RGBA),
    "tiff of floats": (t.tiff(np.float32(RGB > 127)), (RGB > 127) * 255),
    "dds": (saved(RGBA, "DDS"), RGBA),
    "dds of 24 bits": (saved(RGB, "DDS"), RGB),
    "dds grey": (t.dds(SIDE, SIDE, GREY.tobytes(), flags=0x20000, bits=8, masks=(255, 0, 0, 0)), GREY),
    "dds grey, masks too wide": (t.dds(SIDE, SIDE, GREY.tobytes(), flags=0x20000, bits=8, masks=[255 << 24] * 4), GREY),
    "dds bgra": (t.dds(SIDE, SIDE, RGBA[..., [2, 1, 0, 3]].tobytes(), dxgi=91), RGBA),
    "dds of halves": (t.dds(SIDE, SIDE, np.float16(RGBA > 127).tobytes(), dxgi=10), (RGBA > 127) * 255),
    "dds bc1": by_pillow(t.dds(SIDE, SIDE, BLOCKS[:SIDE * SIDE // 2], b"DXT1")),
    "dds bc2": by_pillow(t.dds(SIDE, SIDE, BLOCKS, b"DXT3")),
    "dds bc3": by_pillow(t.dds(SIDE, SIDE, BLOCKS, b"DXT5")),
    "dds bc4": (t.dds(SIDE, SIDE, BLOCKS[:SIDE * SIDE // 2], dxgi=80),
                by_pillow(t.dds(SIDE, SIDE, BLOCKS[:SIDE * SIDE // 2], b"ATI1"))[1]),
    "psd": (t.psd(RGB), RGB),
    "psd with a saved alpha channel": (t.psd(RGBA, runs=False), RGBA),
    "psd with transparency": (t.psd(over(255), transparent=True), RGBA),
    "psb of 16 bits": (t.psd(deep(over(255)), transparent=True, large=True), RGBA),
    "psd grey": (t.psd(GREY, 1), GREY),
    "psd with a palette": (t.psd(INDICES[..., None], 2, palette=PALETTE.T.tobytes()), PALETTE[INDICES]),
    "psd cmyk": (t.psd(RGBA, 4), RGB * OPACITY),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_shows_its_pixels(daemon, name):
    content, pixels = FILES[name]
    wanted = np.full((SIDE, SIDE, 4), 255.0)
    wanted[..., :max(3, pixels.shape[2])] = pixels
    difference = np.abs(show(daemon, content).image() - wanted)
    assert difference[..., 3].max() <= 1 and difference[wanted[..., 3] > 8].max() <= 2


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(daemon, name):
    content = FILES[name][0]
    reply = show(daemon, content[:len(content) * 9 // 10])
    assert reply.status == 422 and "cut short" in reply.json()["detail"], reply.body[:300]


@pytest.mark.parametrize("write", [lambda pixels: t.tiff(pixels, 2), lambda pixels: t.tiff(pixels, 0), t.psd])
def test_colours_survive_under_an_alpha_that_is_not_transparency(daemon, write):
    picture = show(daemon, write(np.uint8(RGBA // [1, 1, 1, 64] - [0, 0, 0, 2])), "opaque").image()
    assert (picture[..., :3] == RGB).all()


@pytest.mark.parametrize("code, x, y", [(b"ATI2", 204, 128), (b"BC5S", 76, 0)])
def test_two_channels_are_a_unit_normal(daemon, code, x, y):
    block = struct.pack("<BB6xBB6x", x, x, y, y)
    picture = show(daemon, t.dds(5, 3, block * 2, code)).image()
    assert np.abs(picture - np.multiply([0.8, 0.5, 0.9, 1], 255)).max() <= 1


@pytest.mark.parametrize("content, cause", [
    (t.dds(4, 4, bytes(16), dxgi=98), "BC7"),
    (t.dds(0, 4, bytes(16), b"DXT1"), "0 by 4"),
    (t.dds(1 << 30, 1 << 30, b"", b"DXT1"), "at most 16384"),
    (t.psd(RGB, 9), "Lab"),
    (t.psd(RGB, merged=False), "Maximize Compatibility"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_not_read_is_named(daemon, content, cause):
    reply = show(daemon, content)
    assert reply.status == 422 and cause in reply.json()["detail"], reply.body[:300]


def test_the_limits_of_the_process_hold():
    with Daemon("--max-import-mib", 128) as daemon:
        assert show(daemon, FILES["tga"][0]).status == 200
        reply = show(daemon, t.bmp(8000, 8000, 8, 1, bytes(1024), b"\0\1"))
        assert reply.status == 422 and "max_import_mib" in reply.json()["detail"], reply.body[:300]


def test_a_model_decodes_several_side_files(daemon):
    def picture(**images):
        library = "newmtl paint\nmap_Kd %s\nmap_Ke %s\n" % tuple(images)
        model = b"mtllib a.mtl\nusemtl paint\n" + model_files.obj(model_files.SQUARE, []) + (
            b"vt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3\n")
        return daemon.post("/v1/preview?width=32&height=32",
                           *multipart({"a.obj": model, "a.mtl": library.encode(), **images})).image()

    assert (picture(**{"a.tga": saved(RGB, "TGA"), "b.tif": saved(GREY // 4, "TIFF")})
            == picture(**{"a.png": saved(RGB, "PNG"), "b.png": saved(GREY // 4, "PNG")})).all()


@pytest.mark.parametrize("content, cause",
                         [(t.dds(4, 4, bytes(16), dxgi=98), "BC7"), (FILES["dds"][0][:-9], "cut short")],
                         ids=["by its header", "by its pixels"])
def test_one_that_is_not_read_does_not_cost_a_model(daemon, content, cause):
    model = b"mtllib a.mtl\nusemtl paint\n" + model_files.obj()
    reply = daemon.post("/v1/preview?width=32&height=32",
                        *multipart({"a.obj": model, "a.mtl": b"newmtl paint\nmap_Kd a.dds\n", "a.dds": content}))
    assert reply.image()[..., 3].any()
    assert any("a.dds" in warning and cause in warning for warning in reply.warnings())


@pytest.mark.parametrize("model", [model_files.textured_obj(),
                                   re.sub(rb"(?m)^v .*", rb"\g<0> 0 0 1", model_files.textured_obj())],
                         ids=["material", "vertices"])
def test_one_that_is_not_read_leaves_the_colour_as_a_missing_one_does(daemon, model):
    files = {"a.mtl": b"newmtl wall\nKd 0.5 0.5 0.5\nmap_Kd a.dds\n"}
    unread, missing = (flat(daemon, model, files | image) for image in ({"a.dds": t.dds(4, 4, bytes(16), dxgi=98)}, {}))
    assert (unread.image() == missing.image()).all() and unread.image()[20, 20, 0] < 140
    assert len(unread.warnings()) == 1 and "BC7" in unread.warnings()[0]

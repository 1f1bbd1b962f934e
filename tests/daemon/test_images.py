"""Image files as textures: each is drawn a texel to a pixel and compared with what went into it."""
import io
import struct
import zlib

import numpy as np
import pytest
from harness import Daemon, multipart
from PIL import Image
from scenes import SIDE, assert_color, flat_view, paint, srgb_encode, wall

RANDOM = np.random.default_rng(5)
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
RAMPS = np.dstack([*np.meshgrid(np.linspace(30, 220, SIDE), np.linspace(200, 60, SIDE)), np.full((SIDE, SIDE), 90)])


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(samples, depth, color_type, extra=b"", interlaced=False):
    def line(row):
        bits = row.reshape(-1, 1) >> np.arange(depth - 1, -1, -1) & 1
        return b"\0" + np.packbits(bits.astype(np.uint8)).tobytes()

    passes = [samples[y::down, x::across] for x, y, across, down in ADAM7] if interlaced else [samples]
    header = struct.pack(">IIBBBBB", SIDE, SIDE, depth, color_type, 0, 0, interlaced)
    lines = b"".join(line(row) for rows in passes for row in rows)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra + chunk(b"IDAT", zlib.compress(lines))
            + chunk(b"IEND", b""))


def saved(pixels, kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).convert(mode).save(file, kind, **options)
    return file.getvalue()


def show(daemon, content, **settings):
    scene = flat_view([wall(paint("Unlit", _MainTex="image", mode="transparent"))], settings=settings,
                      output={"background": "#0000ff"}, textures={"image": {"source": "a.dat", "filter": "point"}})
    return daemon.post("/v1/render", *multipart({"a.dat": content}, scene))


def over_blue(color, alpha):
    return color * alpha + np.array([0, 0, 1]) * (1 - alpha)


def assert_refused(reply, *words):
    assert reply.status == 422, reply.body[:300]
    assert all(word in reply.json()["detail"] for word in words), reply.body


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("color_type, depth", [(0, 1), (0, 2), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (4, 8),
                                               (4, 16), (6, 8), (6, 16)])
def test_png_samples_are_taken_as_they_are(daemon, color_type, depth, interlaced):
    samples = RANDOM.integers(0, 1 << depth, (SIDE, SIDE, CHANNELS[color_type]))
    values = samples / ((1 << depth) - 1)
    color, alpha = (values[..., :-1], values[..., -1:]) if color_type & 4 else (values, 1)
    linear_gamma = chunk(b"gAMA", struct.pack(">I", 100000))
    assert_color(show(daemon, png(samples, depth, color_type, linear_gamma, interlaced)).image(),
                 over_blue(color, alpha))


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_png_palette_with_fewer_alphas_than_colors(daemon, depth):
    palette = RANDOM.integers(0, 256, (1 << depth, 4), dtype=np.uint8)
    given = len(palette) // 2
    palette[given:, 3] = 255
    indices = RANDOM.integers(0, len(palette), (SIDE, SIDE))
    extra = chunk(b"PLTE", palette[:, :3].tobytes()) + chunk(b"tRNS", palette[:given, 3].tobytes())
    texels = palette[indices] / 255
    assert_color(show(daemon, png(indices, depth, 3, extra)).image(), over_blue(texels[..., :3], texels[..., 3:]))


@pytest.mark.parametrize("color_type, depth", [(0, 2), (0, 16), (2, 8), (2, 16)])
def test_png_color_key(daemon, color_type, depth):
    top = (1 << depth) - 1
    samples = RANDOM.integers(0, 2, (SIDE, SIDE, CHANNELS[color_type])) * top
    key = chunk(b"tRNS", struct.pack(">H", top) * CHANNELS[color_type])
    alpha = (samples != top).any(axis=-1, keepdims=True)
    assert_color(show(daemon, png(samples, depth, color_type, key)).image(), over_blue(samples / top, alpha))


@pytest.mark.parametrize("kind, mode, options", [
    ("JPEG", "RGB", {}), ("JPEG", "RGB", {"progressive": True}), ("JPEG", "RGB", {"subsampling": 0}), ("JPEG", "L", {}),
    ("JPEG", "CMYK", {}), ("JPEG", "CMYK", {"progressive": True}), ("WEBP", "RGB", {})])
def test_lossy_formats_agree_with_pillow(daemon, kind, mode, options):
    content = saved(RAMPS, kind, mode, quality=90, **options)
    assert_color(show(daemon, content).image(), np.asarray(Image.open(io.BytesIO(content)).convert("RGB")) / 255)


def test_black_ink_darkens_a_cmyk_jpeg(daemon):
    file = io.BytesIO()
    Image.new("CMYK", (SIDE, SIDE), (0, 255, 128, 64)).save(file, "JPEG", quality=100)
    assert_color(show(daemon, file.getvalue()).image(), np.array([1, 0, 0.5]) * 0.75)


def test_lossless_webp_with_alpha_in_many_pieces(daemon):
    texels = RANDOM.integers(1, 256, (SIDE * 5, SIDE * 5, 4))
    seen = texels[2::5, 2::5] / 255
    assert_color(show(daemon, saved(texels, "WEBP", "RGBA", lossless=True)).image(),
                 over_blue(seen[..., :3], seen[..., 3:]))


def test_radiance_is_linear_light(daemon):
    content = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x80"
    assert_color(show(daemon, content, color_space="linear").image(), srgb_encode(np.array([0.5, 0.25, 0.125])))


@pytest.mark.parametrize("kind, options", [("PNG", {}), ("JPEG", {}), ("JPEG", {"progressive": True}), ("WEBP", {}),
                                           ("WEBP", {"lossless": True})])
def test_a_file_cut_anywhere_is_refused(daemon, kind, options):
    content = saved(RANDOM.integers(0, 256, (SIDE, SIDE, 3)), kind, **options)
    for size in range(13, len(content) - 30, 61):
        assert_refused(show(daemon, content[:size]), "a.dat")


def test_progressive_jpeg_cut_between_scans_is_refused(daemon):
    content = saved(RAMPS, "JPEG", progressive=True)
    assert_refused(show(daemon, content[:content.rindex(b"\xff\xc4")]), "cut short")


@pytest.mark.parametrize("kind, end", [("PNG", 12), ("JPEG", 2)])
def test_a_missing_end_mark_or_trailing_bytes_change_nothing(daemon, kind, end):
    content = saved(RAMPS, kind)
    clean = show(daemon, content).image()
    assert (show(daemon, content[:-end]).image() == clean).all()
    assert (show(daemon, content + b"trailer").image() == clean).all()


def test_damaged_png_is_refused(daemon):
    content = bytearray(saved(RAMPS, "PNG"))
    content[len(content) // 2] ^= 1
    assert_refused(show(daemon, bytes(content)), "PNG")


def test_other_formats_are_named(daemon):
    assert_refused(show(daemon, b"v/1\1" + bytes(40)), "OpenEXR", "JPEG")


def test_texture_area_is_a_setting():
    with Daemon("--max-texture-pixels", SIDE * SIDE) as daemon:
        assert show(daemon, saved(RAMPS, "JPEG")).status == 200
        assert_refused(show(daemon, saved(np.zeros((SIDE + 1, SIDE, 3)), "JPEG")), "max_texture_pixels")

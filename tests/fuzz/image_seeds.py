"""Small images of every supported kind."""
import base64
import io

from PIL import Image

RADIANCE_HEADER = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
PANORAMA = RADIANCE_HEADER + b"-Y 4 +X 8\n" + b"\2\2\0\x08\x86\x80\2\x40\x20\x88\x30\x88\x90\x88\x81" * 4


def data_uri(content):
    return "data:;base64," + base64.b64encode(content).decode()


def picture(kind, mode="RGB", **options):
    image = Image.frombytes("RGBA", (5, 4), bytes(i * 37 % 256 for i in range(80)))
    file = io.BytesIO()
    (image.convert("L") if mode == "I" else image).convert(mode).save(file, kind, **options)
    return file.getvalue()


def seeds():
    for mode in ("1", "L", "LA", "I", "P", "RGB", "RGBA"):
        yield f"{mode}.png", picture("PNG", mode)
    for mode in ("L", "RGB", "CMYK"):
        yield f"{mode}.jpg", picture("JPEG", mode)
    yield "progressive.jpg", picture("JPEG", progressive=True)
    yield "lossy.webp", picture("WEBP", "RGBA")
    yield "lossless.webp", picture("WEBP", "RGBA", lossless=True)
    yield "runs.hdr", PANORAMA
    yield "flat.hdr", RADIANCE_HEADER + b"+X 2 -Y 3\n" + b"\x80\x40\x20\x81\1\1\1\2" * 2

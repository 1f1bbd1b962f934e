"""Texture files in the layouts that Pillow does not write. Pixels are arrays of [row, column, channel]."""
import struct

import numpy as np


def tga(pixels, descriptor, unused_palette=0):
    """Plain, of 24 or 32 bits, in the order of rows and columns that the descriptor states."""
    height, width, channels = pixels.shape
    stored = pixels[::1 if descriptor & 32 else -1, ::-1 if descriptor & 16 else 1, [2, 1, 0, 3][:channels]]
    header = struct.pack("<3B2HB4H2B", 2, unused_palette > 0, 2, 0, unused_palette, 24, 0, 0, width, height,
                         8 * channels, descriptor)
    return header + b"id" + bytes(3 * unused_palette) + np.uint8(stored).tobytes()


def bmp(width, height, bits, compression, between, data):
    header = struct.pack("<IiiHHIIiiII", 40, width, height, 1, bits, compression, len(data), 0, 0, 0, 0)
    start = 54 + len(between)
    return b"BM" + struct.pack("<I4xI", start + len(data), start) + header + between + data


def bmp_with_runs(indices, palette, bits):
    """Each row is a run of its first four pixels, which must be alike, and then a list of the others."""
    def packed(row):
        data = bytes(row) if bits == 8 else bytes(16 * a + b for a, b in zip(row[::2], row[1::2]))
        return data + bytes(len(data) % 2)

    rows = [b"\4" + packed(row[:2])[:1] + bytes([0, len(row) - 4]) + packed(row[4:]) for row in indices[::-1].tolist()]
    colors = b"".join(bytes([b, g, r, 0]) for r, g, b in palette.tolist())
    return bmp(*indices.shape[::-1], bits, {8: 1, 4: 2}[bits], colors, b"\0\0".join(rows) + b"\0\1")


def tiff(samples, extra=None, order="<"):
    """Plain RGB, of the samples' own type. `extra` is what a fourth channel means: 1 is multiplied alpha."""
    height, width, channels = samples.shape
    data = samples.astype(samples.dtype.newbyteorder(order)).tobytes()
    tags = {256: width, 257: height, 258: 8 * samples.itemsize, 259: 1, 262: 2, 273: 8, 277: channels, 278: height,
            279: len(data), **({} if extra is None else {338: extra}), 339: 3 if samples.dtype.kind == "f" else 1}
    entries = b"".join(struct.pack(order + "HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    return ((b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8 + len(data)) + data
            + struct.pack(order + "H", len(tags)) + entries + bytes(4))


def dds(width, height, data, code=b"", dxgi=0, flags=0x40, bits=0, masks=(0, 0, 0, 0)):
    code = b"DX10" if dxgi else code
    layout = struct.pack("<II4s5I", 32, 4 if code else flags, code, bits, *masks)
    return (b"DDS " + struct.pack("<7I44x", 124, 0x1007, height, width, 0, 0, 0) + layout + struct.pack("<I16x", 0x1000)
            + (struct.pack("<5I", dxgi, 3, 0, 1, 0) if dxgi else b"") + data)


def psd(samples, mode=3, runs=True, transparent=False, palette=b"", large=False, merged=True):
    height, width, channels = samples.shape
    rows = [row.astype(samples.dtype.newbyteorder(">")).tobytes() for plane in np.moveaxis(samples, 2, 0)
            for row in plane]
    if runs:
        rows = [b"".join(bytes([253, row[i]]) if row[i:i + 4] == row[i:i + 1] * 4 else b"\3" + row[i:i + 4]
                         for i in range(0, len(row), 4)) for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(4 if large else 2, "big") for row in rows))

    def section(content, wide=False):
        return len(content).to_bytes(8 if wide else 4, "big") + content

    resources = b"8BIM" + struct.pack(">H2xIIBx", 1057, 5, 1, merged)
    layers = section(struct.pack(">h", -1), large) if transparent else b""
    return (b"8BPS" + struct.pack(">H6xHIIHH", 1 + large, channels, height, width, 8 * samples.itemsize, mode)
            + section(palette) + section(resources) + section(layers, large) + struct.pack(">H", runs) + b"".join(rows))

"""A writer of glTF files."""
import io
import json
import struct

import numpy as np
from PIL import Image

COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}
CORNERS = [(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)]
UVS = [(0, 0), (0, 1), (1, 1), (1, 0)]


class Gltf:
    def __init__(self, **sections):
        self.document = {"asset": {"version": "2.0"}} | sections
        self.binary = b""

    def add(self, section, item):
        self.document.setdefault(section, []).append(item)
        return len(self.document[section]) - 1

    def view(self, content):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content)}
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", view)

    def accessor(self, rows, dtype="float32"):
        array = np.array(rows, dtype)
        return self.add("accessors", {
            "bufferView": self.view(array.tobytes()), "componentType": COMPONENT_TYPES[dtype], "count": len(array),
            "type": "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"})

    def image(self, rows, kind="PNG"):
        file = io.BytesIO()
        Image.fromarray((np.array(rows) * 255).round().astype("uint8")).save(file, kind, lossless=True)
        return self.add("images", {"bufferView": self.view(file.getvalue()), "mimeType": f"image/{kind.lower()}"})

    def texture(self, rows):
        sampler = self.add("samplers", {"magFilter": 9728})
        return {"index": self.add("textures", {"source": self.image(rows), "sampler": sampler})}

    def square(self, material, attributes=None, **node):
        """Fills flat_view, facing the camera."""
        arrays = {"POSITION": CORNERS, "NORMAL": [(0, 0, 1)] * 4, "TEXCOORD_0": UVS} | (attributes or {})
        primitive = {"attributes": {name: self.accessor(rows) for name, rows in arrays.items()},
                     "indices": self.accessor([0, 1, 2, 0, 2, 3], "uint16"),
                     "material": self.add("materials", material)}
        self.add("nodes", {"mesh": self.add("meshes", {"primitives": [primitive]})} | node)
        return self

    def glb(self):
        text = json.dumps(self.document | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary

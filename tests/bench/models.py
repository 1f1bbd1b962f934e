"""Generated model files in the shapes that people preview: a toy, a product, a chair-sized asset and STL parts."""
import io
import json
import random
import struct

import numpy as np
import workloads
from PIL import Image

STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def texture(rng, side, middle, spread, form):
    """Smooth blotches with a little grain, which compress about as well as a painted texture."""
    generator = np.random.default_rng(rng.getrandbits(32))
    blotches = Image.fromarray(generator.integers(0, 256, (24, 24, 3), np.uint8)).resize((side, side), Image.BICUBIC)
    grain = generator.random((side, side, 1)) < .05
    pixels = np.array(middle) + (np.asarray(blotches) - 128.) * np.array(spread) / 128 + 4 * grain
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, form)
    return file.getvalue()


def textured_glb(rng, grid, side, maps, form="PNG"):
    """A mesh with the first `maps` of: base colour, metal and roughness, normal, emission."""
    plain = workloads.glb(grid)
    length, = struct.unpack_from("<I", plain, 12)
    document, body = json.loads(plain[20:20 + length]), plain[28 + length:]
    material = {"pbrMetallicRoughness": {"metallicFactor": float(maps > 1)}, "emissiveFactor": [float(maps > 3)] * 3}
    slots = ((material["pbrMetallicRoughness"], "baseColorTexture", (190, 140, 80), (50, 50, 50)),
             (material["pbrMetallicRoughness"], "metallicRoughnessTexture", (255, 110, 128), (0, 60, 127)),
             (material, "normalTexture", (128, 128, 250), (25, 25, 0)),
             (material, "emissiveTexture", (0, 0, 0), (0, 20, 30)))
    document.update(materials=[material], images=[], textures=[{"source": index} for index in range(maps)])
    for index, (owner, key, middle, spread) in enumerate(slots[:maps]):
        image = texture(rng, side, middle, spread, form)
        owner[key] = {"index": index}
        document["images"].append({"bufferView": len(document["bufferViews"]), "mimeType": f"image/{form.lower()}"})
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(body), "byteLength": len(image)})
        body += image + bytes(-len(image) % 4)
    document["buffers"][0]["byteLength"] = len(body)
    document["meshes"][0]["primitives"][0]["material"] = 0
    return workloads.pack_glb(document, body)


def stl(rng, triangles):
    """A binary STL of a rippled torus."""
    side = round((triangles / 2) ** .5)
    around, across = np.meshgrid(*[np.arange(side + 1) % side * 2 * np.pi / side] * 2, indexing="ij")
    tube = .35 + .04 * np.sin(rng.randint(8, 14) * around + 3 * across)
    reach = 1 + tube * np.cos(across)
    points = np.stack([reach * np.cos(around), reach * np.sin(around), tube * np.sin(across)], axis=-1)
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    records = np.zeros(len(corners), STL_TRIANGLE)
    records["corners"], records["normal"] = corners, normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return struct.pack("<80xI", len(records)) + records.tobytes()


MODELS = {
    "toy.glb": lambda rng: textured_glb(rng, workloads.vase(rng, 64, 32, 8), 512, 1),
    "product.glb": lambda rng: textured_glb(rng, workloads.vase(rng, 64, 36, 0), 2048, 4),
    "furniture.glb": lambda rng: textured_glb(rng, workloads.knot(2, 3, [[.1] * 40] * 500), 1024, 3, "JPEG"),
    "part.stl": lambda rng: stl(rng, 10_000),
    "scan.stl": lambda rng: stl(rng, 2_000_000),
}


def path_of(folder, name, seed):
    """The model's file, which is written first if the folder lacks it."""
    path = folder / name
    if not path.exists():
        path.write_bytes(MODELS[name](random.Random(f"{name} {seed}")))
    return path

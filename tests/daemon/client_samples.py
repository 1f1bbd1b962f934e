"""Small files for the clients' tests, with colours that can be told from the scene alone."""
import io
import json

import numpy as np
from PIL import Image
from scenes import flat_view, paint, wall

RED, GREEN = [255, 0, 0, 255], [0, 255, 0, 255]

TETRAHEDRON_OBJ = b"""v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0
f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n"""


def solid_png(color):
    file = io.BytesIO()
    Image.new("RGBA", (2, 2), tuple(color)).save(file, "PNG")
    return file.getvalue()


def textured_scene(name):
    return flat_view([wall(paint("Unlit", _MainTex=name))])


def write_files(folder, files):
    """Writes a {name: bytes or scene} dict, and returns the paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return [folder / name for name in files]


def green_model_files():
    """An OBJ whose colour is two side files away."""
    return {"shape.obj": b"mtllib shape.mtl\nusemtl skin\n" + TETRAHEDRON_OBJ,
            "shape.mtl": b"newmtl skin\nKd 1 1 1\nmap_Kd maps/green.png\n", "maps/green.png": solid_png(GREEN)}


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"), dtype=int)


def shows_green_model(png):
    image = pixels(png)
    red, green, blue, _ = image[image[..., 3] == 255].mean(axis=0)
    return green > 2 * max(red, blue)

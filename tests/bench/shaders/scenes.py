"""A scene for each shader in this folder, with its meshes and textures."""
import random
import shutil
from math import hypot
from pathlib import Path

import models
import numpy as np
import workloads
from uniforms import unit

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT = 1280, 720


class Mesh:
    """Indices and {glTF attribute: a row for each vertex}, from the grids that workloads.mesh takes."""

    def __init__(self, *grids, uv=True):
        indices, flat = workloads.mesh(*grids, uv=uv)
        self.indices, count = np.array(indices, "u4"), len(flat["POSITION"]) // 3
        self.attributes = {name: np.array(values, "f4").reshape(count, -1) for name, values in flat.items()}
        self.bounds = self.attributes["POSITION"].min(0), self.attributes["POSITION"].max(0)

    def glb(self):
        return workloads.mesh_glb(self.indices, {name: rows.astype("f4").ravel()
                                                 for name, rows in self.attributes.items()})


def with_tangents(*grids):
    mesh = Mesh(*grids)
    along = np.concatenate([np.gradient(rows, axis=1).reshape(-1, 3) for rows, *_ in grids])
    normals = mesh.attributes["NORMAL"]
    mesh.attributes["TANGENT"] = np.column_stack([unit(np.cross(np.cross(normals, along), normals)),
                                                  np.ones(len(along))])
    return mesh


def moved(grid, scale, offset):
    rows, *spans = grid
    return (np.array(rows) * scale + offset).tolist(), *spans


def stage(objects, eye, fov=45, lamps=()):
    """`objects` are (mesh, properties)."""
    return workloads.scene((WIDTH, HEIGHT), 1, "#304050", "#282828", (eye, [0, 0, 0], fov, .5, 100),
                           [workloads.sun([-1, -2, -1], "#ffffff", .5), *lamps], {}, objects)


def screen(*_):
    """One card that fills the picture."""
    half = WIDTH / HEIGHT + .001
    return stage([(Mesh(workloads.sheet((-half, 1, 0), (2 * half, 0, 0), (0, -2, 0))), {})], [0, 0, 1], 90)


def lit(rng, save):
    u = rng.uniform
    maps = {"_MainTex": save("albedo.png", models.texture(rng, 512, (170, 160, 150), (80, 80, 80), "PNG")),
            "_BumpMap": save("normals.png", models.texture(rng, 512, (128, 128, 235), (70, 70, 0), "PNG"))}
    objects = [(with_tangents(workloads.ground(24, 24, 24, 1)), maps | {"_Tiling": 6})]
    shapes = workloads.vase(rng, 64, 32, 8), workloads.knot(2, 3, [[.1] * 16] * 128)
    for row in range(4):
        grids = [moved(shapes[(row + i) % 2], u(1, 1.4), (1.1 * i - 6, 0, 1.6 * row - 2.4 + u(-.4, .4)))
                 for i in range(12)]
        objects.append((with_tangents(*grids), maps | {"_Tiling": 1}))
    lamps = [workloads.lamp([2 * i - 5, 1.8, u(-3, 3)], 5, rng.choice(workloads.HUES), 3) for i in range(6)]
    return stage(objects, [1, 4.5, 7], lamps=lamps)


def waves(*_):
    return stage([(Mesh(workloads.sheet((-15, 0, -15), (30, 0, 0), (0, 0, 30), 500, 500), uv=False), {})], [0, 6, 14])


def puffs(rng, save):
    """Tiny cards from back to front, which the shader spreads out."""
    disc = [[(1 - hypot(x - 255.5, y - 255.5) / 244) * (.6 + .4 * grain) for x, grain in enumerate(row)]
            for y, row in enumerate(workloads.noise(rng, 8, 8, 6, .5))]
    centres = sorted(([rng.gauss(0, spread) for spread in (2.4, 1.2, 1)] for _ in range(2000)), key=lambda at: at[2])
    mesh = Mesh(*(workloads.sheet(centre, (.01, 0, 0), (0, -.01, 0)) for centre in centres))
    mesh.attributes["COLOR_0"] = np.repeat([[rng.uniform(low, 1) for low in (.3, .2, .1, .4)] for _ in centres], 4, 0)
    return stage([(mesh, {"_MainTex": save("disc.png", workloads.png(disc, "b0b0b000", "ffffffff"))})], [0, 0, 7])


FRAMES = {"march": screen, "clouds": screen, "lit": lit, "waves": waves, "puffs": puffs}
SOURCES = "forward", "surface"


def write(folder, name, seed):
    """Writes the files of one of FRAMES. Returns its scene, and its meshes by file name."""
    def save(suffix, data):
        (folder / f"{name}-{suffix}").write_bytes(data)
        return f"{name}-{suffix}"
    shutil.copyfile(HERE / f"{name}.shader", folder / f"{name}.shader")
    scene, meshes, objects = FRAMES[name](random.Random(f"{name} {seed}"), save), {}, []
    for index, (mesh, properties) in enumerate(scene["objects"]):
        meshes[model := save(f"{index}.glb", mesh.glb())] = mesh
        objects.append({"model": model, "material": {"shader": f"{name}.shader", "properties": properties}})
    return scene | {"objects": objects, "settings": scene["settings"] | {"color_space": "gamma"}}, meshes


def with_source(name, number):
    """A ball on a floor under a shadowed sun and a lamp. One of SOURCES is inline, with a constant of its own."""
    before, after = (HERE / f"{name}.shader").read_text().split("#define UNIQUE 1.0")
    code = f"{before}#define UNIQUE {1 - (number + 1) / 1000}{after}"
    # The sun's shadow map has the default size, as in most requests.
    lights = [workloads.sun([.5, -1, -.4], "#ffffff", .7) | {"shadows": "soft"},
              workloads.lamp([2, 2, 2], 8, "#ffa060", 2)]
    objects = [{"mesh": "plane", "material": "timed"},
               {"mesh": "sphere", "material": "timed", "position": [0, 1, 0], "scale": 2}]
    scene = workloads.scene((256, 256), 4, "#20242c", "#303030", ([0, 3, 5], [0, .7, 0], 45, 1, 40), lights,
                            {"timed": {"shader": name, "properties": {"_Color": "#c0a080"}}}, objects)
    return scene | {"shaders": {name: {"code": code}}}

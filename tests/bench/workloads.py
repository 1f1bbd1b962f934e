"""Write the benchmark's five scenes, with their meshes and textures, into a folder."""
import argparse
import json
import random
import struct
import zlib
from array import array
from itertools import chain
from math import cos, dist, hypot, pi, sin, tau
from pathlib import Path

# ---------------------------------------------------------------- textures


def noise(rng, width, height, octaves, gain):
    """Tiling fractal noise in 0..1: a width x height lattice, doubled and roughened `octaves` times."""
    rand, amp = rng.random, 1.0
    rows = [[rand() for _ in range(width)] for _ in range(height)]
    for _ in range(octaves):
        amp *= gain
        rows = [[v for a, b in zip(r, r[1:] + r[:1]) for v in (.75 * a + .25 * b, .25 * a + .75 * b)]
                for r in rows]
        rows = [[a + (b - a) * t + amp * rand() for a, b in zip(r, s)]
                for r, s in zip(rows, rows[1:] + rows[:1]) for t in (.25, .75)]
    low, high = min(map(min, rows)), max(map(max, rows))
    return [[(v - low) / (high - low) for v in r] for r in rows]


def png(rows, *stops):
    """A PNG of values in 0..1, coloured by a ramp through evenly spaced RGB or RGBA hex stops."""
    stops, ramp = [bytes.fromhex(s) for s in stops], []
    for i in range(1024):
        k, t = divmod(i * (len(stops) - 1) / 1024, 1)
        ramp.append(bytes(round(a + (b - a) * t) for a, b in zip(stops[int(k)], stops[int(k) + 1])))
    ramp += [ramp[-1]] * 1024 + [ramp[0]] * 1024  # clamps values from -1 to 2
    data = b"".join(b"\0" + b"".join([ramp[int(v * 1023)] for v in r]) for r in rows)
    head = struct.pack(">2I5B", len(rows[0]), len(rows), 8, 6 if len(stops[0]) == 4 else 2, 0, 0, 0)
    chunks = b"IHDR" + head, b"IDAT" + zlib.compress(data, 1), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)


def marble(rng, *stops, size=1024):
    swirl, grain = noise(rng, size >> 8, size >> 8, 8, .58), noise(rng, size >> 4, size >> 4, 4, .9)
    return png([[.72 * abs(sin(pi * (2 * x + y) / size + 11 * s)) ** .6 + .28 * g
                 for x, (s, g) in enumerate(zip(*r))] for y, r in enumerate(zip(swirl, grain))], *stops)


def masonry(rng, width, height, *stops):
    """Staggered blocks of width x height texels, each its own shade, with ragged joints."""
    shade = [[rng.uniform(.1, .35) for _ in range(1024 // width)] for _ in range(1024 // height)]
    rows = []
    for y, row in enumerate(noise(rng, 8, 8, 7, .85)):
        course, shift, dy = shade[y // height], y // height % 2 * width // 2, y % height
        row = [.3 * g if min(dy, x % width) < 12 * g - 1 else course[x // width] + .7 * g
               for x, g in enumerate(row)]
        rows.append(row[shift:] + row[:shift])
    return png(rows, *stops)


def leaves(rng):
    grain, rows = noise(rng, 16, 16, 5, .8), [[0.0] * 512 for _ in range(512)]
    for _ in range(150):
        turn, reach, size = rng.uniform(0, tau), 210 * rng.random() ** .5, rng.uniform(24, 40)
        cx, cy, shade = 256 + reach * cos(turn), 256 + reach * sin(turn), rng.uniform(.3, .65)
        turn += rng.uniform(-.8, .8)
        c, s = cos(turn) / size, sin(turn) / size
        for y in range(int(cy - size), int(cy + size)):
            for x in range(int(cx - size), int(cx + size)):
                along, across = (x - cx) * c + (y - cy) * s, abs((y - cy) * c - (x - cx) * s)
                if across < .42 * (1 - along * along):
                    rows[y][x] = shade + .3 * grain[y][x] + (.12 if across < .03 else -.2 * across)
    return png(rows, "2c501c00", "24481aff", "3f7428ff", "74a038ff", "c0c860ff")

# ---------------------------------------------------------------- meshes


def mesh(*grids, uv=True):
    """Indices and {glTF attribute: flat values} from (rows of points, u span, v span) grids. The front is on the
    side from which a row runs rightward and the rows go downward. Ends that meet are shaded smoothly."""
    positions, normals, uvs, indices = array("f"), array("f"), array("f"), array("I")

    def neighbours(line, closed):
        return ([line[-2 if closed else 0]] + line[:-1], line[1:] + [line[1 if closed else -1]])

    for rows, uspan, vspan in grids:
        width, base = len(rows[0]), len(positions) // 3
        for j, (row, above, below) in enumerate(zip(rows, *neighbours(rows, rows[0] == rows[-1]))):
            positions.extend(chain.from_iterable(row))
            for a, b, l, r in zip(above, below, *neighbours(row, row[0] == row[-1])):
                ux, uy, uz = r[0] - l[0], r[1] - l[1], r[2] - l[2]
                vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
                x, y, z = vy * uz - vz * uy, vz * ux - vx * uz, vx * uy - vy * ux
                k = 1 / hypot(x, y, z)
                normals.extend((x * k, y * k, z * k))
            if uv:
                uvs.extend(t for i in range(width) for t in (uspan * i / (width - 1), vspan * j / (len(rows) - 1)))
            if j:
                for i in range(base + (j - 1) * width, base + j * width - 1):
                    indices.extend((i, i + width, i + 1, i + 1, i + width, i + width + 1))
    return indices, {"POSITION": positions, "NORMAL": normals} | ({"TEXCOORD_0": uvs} if uv else {})


def glb(*grids, uv=True):
    return mesh_glb(*mesh(*grids, uv=uv))


def mesh_glb(indices, attributes):
    """Every array is flat, of 32-bit items. POSITION is the first attribute."""
    positions = attributes["POSITION"]
    parts = [(indices, 1)] + [(data, 3 * len(data) // len(positions)) for data in attributes.values()]
    views, accessors, body = [], [], b""
    for data, n in parts:
        accessors.append({"bufferView": len(views), "componentType": 5126 if n > 1 else 5125,
                          "count": len(data) // n, "type": f"VEC{n}" if n > 1 else "SCALAR"})
        views.append({"buffer": 0, "byteOffset": len(body), "byteLength": 4 * len(data)})
        body += data.tobytes()
    accessors[1].update({f.__name__: [float(f(positions[k::3])) for k in range(3)] for f in (min, max)})
    return pack_glb({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": dict(zip(attributes, range(1, len(parts)))), "indices": 0}]}],
        "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(body)}]}, body)


def pack_glb(document, body):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    return (struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(body), len(text), b"JSON") + text +
            struct.pack("<I4s", len(body), b"BIN\0") + body)


def sheet(corner, right, down, nu=1, nv=1, uspan=1, vspan=1):
    return [[tuple(c + r * i / nu + d * j / nv for c, r, d in zip(corner, right, down))
             for i in range(nu + 1)] for j in range(nv + 1)], uspan, vspan


def ground(width, depth, repeat, cell):
    return sheet((-width / 2, 0, -depth / 2), (width, 0, 0), (0, 0, depth), width // cell, depth // cell,
                 width / repeat, depth / repeat)


def box(x, y, z):
    """A box standing on y = 0, in cells of about 10 units, its texture repeating every 4."""
    a, c = x / 2, z / 2
    faces = (((-a, y, c), (x, 0, 0), (0, -y, 0)), ((a, y, -c), (-x, 0, 0), (0, -y, 0)),
             ((a, y, c), (0, 0, -z), (0, -y, 0)), ((-a, y, -c), (0, 0, z), (0, -y, 0)),
             ((-a, y, -c), (x, 0, 0), (0, 0, z)), ((-a, 0, c), (x, 0, 0), (0, 0, -z)))
    return [sheet(o, r, d, int(hypot(*r) / 10) or 1, int(hypot(*d) / 10) or 1, hypot(*r) / 4, hypot(*d) / 4)
            for o, r, d in faces]


def lathe(profile, nu, nv, uspan=2, vspan=1):
    """profile(angle, v) gives (radius, height), with v from 0 at the top to 1 at the bottom."""
    rows = [[(r * sin(a), y, r * cos(a)) for a in (tau * i / nu for i in range(nu))
             for r, y in [profile(a, j / nv)]] for j in range(nv + 1)]
    return [r + r[:1] for r in rows], uspan, vspan


def vase(rng, nu, nv, ribs):
    belly, twist = rng.uniform(.24, .3), rng.uniform(4, 10)

    def profile(a, v):
        if v < .12:  # the inside of the mouth
            return .002 + .21 * v / .12, .93 + .07 * (v / .12) ** 2
        t = (v - .12) / .88
        r = .13 + belly * sin(pi * t ** 1.5) ** 2 + .082 * (1 - t) ** 12 + .06 * t ** 12
        return r * (1 + .04 * sin(pi * t) * sin(ribs * a + twist * t)), 1 - t
    return lathe(profile, nu, nv)


def pebble(rng, lumps):
    m, n, phase = rng.randint(2, 5), rng.randint(3, 7), rng.uniform(0, tau)

    def profile(a, v):
        r = .5 + lumps * sin(pi * v) * sin(m * a + phase) * sin(n * pi * v)
        return r * sin(pi * v) + .001, .5 + r * cos(pi * v)
    return lathe(profile, 32, 24)


def knot(p, q, radii, uspan=6):
    """A tube along a (p, q) torus knot about Y; radii[j][i] is its thickness at each vertex."""
    def centre(t):
        r = .36 + .15 * cos(q * t)
        return r * cos(p * t), .5 + .17 * sin(q * t), r * sin(p * t)
    ring = [(cos(tau * i / len(radii[0])), sin(tau * i / len(radii[0]))) for i in range(len(radii[0]))]
    rows = []
    for j, thickness in enumerate(radii):
        t = tau * j / len(radii)
        x, y, z = centre(t)
        tx, ty, tz = (b - a for a, b in zip((x, y, z), centre(t + 1e-4)))
        k, flat = hypot(tx, ty, tz), hypot(tx, tz)
        nx, nz = tz / flat, -tx / flat
        bx, by, bz = -ty * nz / k, (tx * nz - tz * nx) / k, ty * nx / k
        row = [(x + r * (c * nx + s * bx), y + r * s * by, z + r * (c * nz + s * bz))
               for r, (c, s) in zip(thickness, ring)]
        rows.append(row + row[:1])
    return rows + rows[:1], 1, uspan


def bush(rng):
    """Leaf cards, each with a front and a back."""
    cards = []
    for _ in range(22):
        a, tilt = rng.uniform(0, tau), rng.uniform(-.9, .9)
        right, down = (cos(a), 0, sin(a)), (-sin(a) * sin(tilt), -cos(tilt), cos(a) * sin(tilt))
        centre = rng.uniform(-.45, .45), rng.uniform(.4, 1.4), rng.uniform(-.45, .45)
        for side in right, [-r for r in right]:
            cards.append(sheet([c - (r + d) / 2 for c, r, d in zip(centre, side, down)], side, down))
    return cards

# ---------------------------------------------------------------- scenes


HUES = "#ff6a50", "#ffb050", "#f0e070", "#70e080", "#50d0e0", "#6090ff", "#b080ff", "#ff80c0"


def scene(size, samples, background, ambient, camera, lights, materials, objects):
    return {"output": {"width": size[0], "height": size[1], "samples": samples, "background": background},
            "settings": {"ambient": ambient, "pixel_light_count": len(lights)},
            "camera": dict(zip(("position", "look_at", "fov", "near", "far"), camera)),
            "lights": lights, "materials": materials, "objects": objects}


def sun(direction, color, intensity, shadows=False):
    return {"type": "directional", "direction": direction, "color": color, "intensity": intensity,
            **({"shadows": "soft", "shadow_resolution": 2048} if shadows else {})}


def lamp(position, reach, color, intensity):
    return {"type": "point", "position": position, "range": reach, "color": color, "intensity": intensity}


def material(color="#ffffff", texture=None, specular=None, queue=None, **more):
    properties = {"_Color": color, "_MainTex": texture, "_Specular": specular,
                  "_Gloss": specular and 48, **more}
    return {"shader": "BlinnPhong" if specular else "Lambert", **({"tags": {"Queue": queue}} if queue else {}),
            "properties": {k: v for k, v in properties.items() if v}}


def place(model, name, position=(0, 0, 0), rotation=(0, 0, 0), scale=1):
    return {"model": model, "material": name, "position": position, "rotation": rotation, "scale": scale}


def ornaments(rng, save):
    """Six shapes of 1536 triangles, about a unit high."""
    shapes = (vase(rng, 32, 24, 8), vase(rng, 32, 24, 0), pebble(rng, 0), pebble(rng, .09),
              knot(2, 3, [[.1] * 8] * 96), knot(1, rng.randint(3, 5), [[.12] * 12] * 64))
    return [save(f"shape{i}.glb", glb(s)) for i, s in enumerate(shapes)]


def thumbnail(rng, save):
    u = rng.uniform
    glaze = save("glaze.png", marble(rng, "0c1c48", "1c5490", "58a8b8", "e8e0c8", "c89850"))
    return scene((512, 512), 4, "#20242c", "#404048", ([u(-.3, .3), u(1, 1.2), 1.75], [0, .5, 0], 36, .5, 10),
                 [sun([u(.4, .8), -1, -.9], "#fff4e0", .75), lamp([1.4, .7, .8], 7, "#ffa060", 1),
                  lamp([-1.3, 1, -.5], 7, "#70a0ff", 1.5)],
                 {"glaze": material(texture=glaze, specular="#909090")},
                 [place(save("vase.glb", glb(vase(rng, 200, 125, rng.randint(12, 18)))), "glaze",
                        rotation=[0, u(0, 360), 0])])


def lights(rng, save):
    u, shapes = rng.uniform, ornaments(rng, save)
    veins = save("veins.png", marble(rng, "504840", "b0a8a0", "f8f4ec", size=512))
    paving = save("paving.png", masonry(rng, 256, 128, "282420", "787068", "b0a898", "d8d4c8"))
    materials = {"floor": material(texture=paving, specular="#505050")}
    for i, hue in enumerate(HUES):
        materials[f"m{i}"] = material(hue, veins if i % 2 else None, "#808080")
    objects = [place(save("floor.glb", glb(ground(48, 36, 5, 2))), "floor")]
    for i in range(200):
        at = [(i % 20 - 9.5) * 1.5 + u(-.2, .2), 0, (i // 20 - 5) * 2 + u(-.4, .4)]
        objects.append(place(rng.choice(shapes), f"m{rng.randrange(8)}", at, [0, u(0, 360), 0], u(.8, 1.3)))
    lamps = [lamp([(i % 8 - 3.5) * 3.6 + u(-1, 1), u(1.7, 2.1), (i // 8 - 1.6) * 4.8 + u(-1, 1)], 5.5,
                  rng.choice(HUES), 2.6) for i in range(32)]
    return scene((1920, 1080), 4, "#10141c", "#282c38", ([u(-1, 1), u(11, 12), 15], [0, 0, 1.5], 42, 1, 80),
                 [sun([u(.6, 1), -1, u(-.6, -.2)], "#e0e8ff", .4, True)] + lamps, materials, objects)


def dense(rng, save):
    u = rng.uniform
    radii = [[.035 + .06 * v for v in r] for r in noise(rng, 4, 30, 6, .52)]
    finer = [[v for a, b in zip(r, r[1:] + r[:1]) for v in (a, (a + b) / 2)] for r in radii]
    model = save("knot.glb", glb(knot(2, rng.choice((5, 7)), finer), uv=False))
    return scene((1920, 1080), 1, "#181c24", "#383c48", ([u(-.1, .1), u(1.3, 1.4), 1.45], [0, .44, 0], 30, .3, 6),
                 [sun([u(.3, .7), -1, -.5], "#fff0dc", .9)], {"bronze": material("#c89868", None, "#787060")},
                 [place(model, "bronze", rotation=[0, u(0, 360), 0])])


def interior(rng, save):
    u, flutes = rng.uniform, rng.choice((12, 16))

    def shaft(a, v):
        flare = max(0, abs(2 * v - 1) - .88) / .12
        return .4 + .07 * v + .22 * flare ** .6 + (0 if flare else .018 * cos(flutes * a)), 7 * (1 - v)
    materials = {
        "floor": material(texture=save("tiles.png", masonry(rng, 256, 256, "302824", "907860", "c8b8a0", "e8e0d0")),
                          specular="#606060"),
        "brick": material(texture=save("brick.png", masonry(rng, 128, 64, "585048", "985838", "c08860", "e0c8a0"))),
        "marble": material(texture=save("marble.png", marble(rng, "585860", "b8b0a8", "f0e8dc")), specular="#606060"),
        "leaves": material(texture=save("leaves.png", leaves(rng)), queue="AlphaTest", _Cutoff=.5)}
    models = {name: save(name + ".glb", glb(*grids)) for name, grids in {
        "floor": [ground(20, 48, 4, 10)], "side": box(1, 8, 48), "end": box(18, 8, 1), "lintel": box(1.4, 1, 46),
        "roof": box(5, .4, 48), "beam": box(10, .6, .8), "screen": box(4.4, 5, .5), "bush": bush(rng),
        "column": [lathe(shaft, 64, 34, 1, 2)], "pot": [vase(rng, 32, 24, 8)]}.items()}
    objects = []

    def add(model, name, *where):
        objects.append(place(models[model], name, *where))
    add("floor", "floor")
    for side in -1, 1:
        add("side", "brick", [9.5 * side, 0, 0])
        add("end", "brick", [0, 0, 23.5 * side])
        add("roof", "brick", [7.5 * side, 8, 0])
        add("lintel", "marble", [4 * side, 7, 0])
        for i in range(12):
            z = 4 * i - 22
            add("column", "marble", [4 * side, 0, z], [0, u(0, 360), 0])
            if i % 2:
                add("screen", "brick", [6.8 * side, 0, z])
            x, z = side * u(2.3, 2.9), z + u(1.5, 2.5)
            if i < 11:
                add("pot", "marble", [x, 0, z], [0, 0, 0], [1.3, .8, 1.3])
                add("bush", "leaves", [x, .6, z], [0, u(0, 360), 0], u(1.1, 1.4))
                add("bush", "leaves", [side * u(2.8, 3.4), u(4.8, 5.4), z], [0, u(0, 360), 0], u(1.2, 1.5))
    for i in range(16):
        add("beam", "marble", [0, 8, 3 * i - 22.5])
    lamps = [lamp([(-1) ** i * u(.8, 1.6), 3.2, 15 - 10 * i], 16, "#ffc890", 1.7) for i in range(4)]
    return scene((1920, 1080), 4, "#90b8e8", "#585c68",
                 ([u(.5, .9), u(1.7, 2), 20.5], [u(-5, -4), 3, 0], 60, .2, 70),
                 [sun([u(-.5, -.35), -1, u(-.4, -.25)], "#fff0d8", .9, True)] + lamps, materials, objects)


def blend(rng, save):
    u, shapes = rng.uniform, ornaments(rng, save)
    paving = save("paving.png", masonry(rng, 256, 128, "383430", "908880", "c8c0b0", "e0dcd0"))
    glass = [save(f"glass{i}.png", marble(rng, "404040ff", "f0f0f0a0", "ffffff50", "ffffff20", size=512))
             for i in range(3)]
    materials = {"floor": material(texture=paving), "solid": material("#f8f0e0", None, "#606060")}
    objects = [place(save("floor.glb", glb(ground(60, 40, 5, 10))), "floor")]
    for i in range(12):
        objects.append(place(shapes[i % 6], "solid", [(i % 6 - 2.5) * 2.8 + u(-.4, .4), 0, -4.5 - i // 6 * 3.5],
                             [0, u(0, 360), 0], u(2.2, 3)))
    pane = save("pane.glb", glb(sheet((-.5, .5, 0), (1, 0, 0), (0, -1, 0))))
    for i, cell in enumerate(rng.sample(range(24), 24)):
        materials[f"pane{i}"] = material(HUES[i % 8] + "b0", glass[i % 3], "#505050", "Transparent",
                                         _MainTex_ST=[1.5, 1, u(0, 1), u(0, 1)])
        at = [(cell % 6 - 2.5) * 1.5 + u(-.3, .3), 1.9 + cell // 6 * .75, i * .22 - 2.5]
        objects.append(place(pane, f"pane{i}", at, [0, u(-4, 4), u(-20, 20)], [u(4, 5), u(3, 3.6), 1]))
    # In every channel, ambient + all the light x (albedo + specular) is below 1, so nothing is clamped.
    lamps = [lamp([x, 4, 5], 60, hue, .14) for x, hue in ((-4, "#ff9070"), (0, "#90ff90"), (4, "#7090ff"))]
    return scene((1280, 720), 1, "#101828", "#404040", ([u(-.5, .5), u(3.6, 4), 10], [0, 2.6, 0], 40, .5, 60),
                 [sun([u(.2, .4), -.55, -1], "#ffffff", .63)] + lamps, materials, objects)


WORKLOADS = {f.__name__: f for f in (thumbnail, lights, dense, interior, blend)}


def write(folder, name, seed):
    """Write NAME.json, last, and the NAME-* files that it uses."""
    def save(suffix, data):
        (folder / f"{name}-{suffix}").write_bytes(data)
        return f"{name}-{suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(WORKLOADS[name](random.Random(f"{name} {seed}"), save))
    (folder / f"{name}.json").write_text(json.dumps(json.loads(text, parse_float=lambda s: round(float(s), 4))))


def load(folder, name, seed):
    """The scene, which is written first if the folder lacks it."""
    path = folder / f"{name}.json"
    if not path.exists():
        write(folder, name, seed)
    return json.loads(path.read_text())


def posed(scene, step):
    """The scene with its camera and its first light, the sun, nudged to where no other step puts them."""
    def nudge(vector, size):
        return [round(v + size * sin(step * (k + 1.3) + k), 6) for k, v in enumerate(vector)]
    camera, (first, *others) = scene["camera"], scene["lights"]
    reach = dist(camera["position"], camera["look_at"])
    return {**scene, "camera": {**camera, "position": nudge(camera["position"], .004 * reach)},
            "lights": [{**first, "direction": nudge(first["direction"], .01)}, *others]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=WORKLOADS)
    args = parser.parse_args()
    for workload in [args.only] if args.only else WORKLOADS:
        write(args.folder, workload, args.seed)

"""/v1/inspect, against solids whose measures are known."""
import base64
import itertools
import json

import model_files as m
import numpy as np
import pytest
from command import rasterd
from described import assert_conforms
from harness import Daemon, multipart
from model_views import assert_refused
from packed_files import TEXTURED, zipped

CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
INWARDS = [side[::-1] for side in SIDES]


def inspect(daemon, body, query="", headers=None):
    reply = daemon.post(f"/v1/inspect?{query}", body, headers)
    assert reply.status == 200, reply.body
    return reply.json()


def boxes(*shapes):
    """An OBJ of (corner, size, sides)."""
    return b"".join(m.obj(CORNERS * size + corner, sides, 1 + 8 * i) for i, (corner, size, sides) in enumerate(shapes))


def gltf(points, faces, nodes, **more):
    data = np.float32([points[i] for a, b, c, d in faces for i in (a, b, c, a, c, d)])
    uri = "data:application/octet-stream;base64," + base64.b64encode(data.tobytes()).decode()
    return {"asset": {"version": "2.0"}, "buffers": [{"byteLength": data.nbytes, "uri": uri}], "nodes": nodes,
            "bufferViews": [{"buffer": 0, "byteLength": data.nbytes}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(data), "type": "VEC3"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], **more}


@pytest.mark.parametrize("kind, content, unit, up", [
    ("stl", m.binary_stl(), None, "z"), ("obj", m.obj(), None, "y"), ("ply", m.ply(), None, "y"),
    ("off", m.off(), None, "y"), ("3mf", m.threemf(m.threemf_object()), "millimeter", "z"),
    ("fbx", m.fbx(up_axis=2, centimetres=2.54), "inch", "z"),
    ("collada", m.collada(up="Z_UP").replace(b"<asset>", b'<asset><unit meter="0.5"/>'), "0.5 meter", "z")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_every_format_is_measured_in_its_own_axes_and_unit(daemon, kind, content, unit, up):
    a, b, c = np.array(m.WEDGE)[np.array(m.WEDGE_FACES).T]
    got = inspect(daemon, content)
    assert [got[key] for key in ("format", "unit", "up", "triangles", "vertices")] == [kind, unit, up, 4, 4]
    assert got["bounds"] == {"min": [0, 0, 0], "max": [1, 0.75, 0.5]} and got["watertight"] and not got["warnings"]
    assert got["area"] == pytest.approx(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)
    assert got["volume"] == pytest.approx(1 * 0.75 * 0.5 / 6)


@pytest.mark.parametrize("shapes, volume", [
    ([(0, 2, INWARDS)], 8), ([(0, 2, INWARDS[:2] + SIDES[2:])], 8), ([(0, 2, SIDES[1:])], None),
    ([(0, 2, SIDES + SIDES[:1])], None), ([(0, 3, SIDES), (1, 1, INWARDS)], 26), ([(0, 3, INWARDS), (1, 1, SIDES)], 26),
    ([(0, 3, SIDES), (5, 1, INWARDS)], 28), ([(0, 1, SIDES), ((1, 1, 0), 1, SIDES)], 2),
    ([(0, 1, SIDES), ((1, 0, 0), 1, SIDES)], 2), ([(0, 1, SIDES), (5, 1, SIDES[1:])], None)],
    ids=["inside out", "mixed winding", "open", "a face twice", "hollow", "hollow inside out", "one inside out",
         "sharing an edge", "sharing a face", "one open"])
def test_what_is_watertight(daemon, shapes, volume):
    got = inspect(daemon, boxes(*shapes))
    assert (got["watertight"], got["volume"]) == (volume is not None, volume)


def test_seams_and_poles_close_although_they_differ_by_rounding(daemon):
    count = 120
    down, around = np.meshgrid(np.linspace(0, np.pi, count + 1), np.linspace(0, 2 * np.pi, count + 1), indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], -1).reshape(-1, 3)
    points += np.random.default_rng(1).uniform(-1e-7, 1e-7, points.shape)
    faces = [(i, i + count + 1, i + count + 2, i + 1) for i in range(count * (count + 1)) if i % (count + 1) < count]
    got = inspect(daemon, gltf(points, faces, [{"mesh": 0}]))
    assert got["vertices"] == count * (count - 1) + 2
    assert (got["volume"], got["area"]) == pytest.approx((4 / 3 * np.pi, 4 * np.pi), rel=1e-3)


def test_a_far_solid_of_several_materials_keeps_its_digits(daemon):
    faces = "".join(f"usemtl m{i}\nf {m.words(k + 1 for k in side)}\n" for i, side in enumerate(SIDES))
    got = inspect(daemon, m.obj(CORNERS * 0.3 + (4500000.1, 7, 0), []) + faces.encode())
    assert got["bounds"] == {"min": [4500000.1, 7, 0], "max": [4500000.4, 7.3, 0.3]}
    assert got["volume"] == pytest.approx(0.027, rel=1e-5)


def test_points_have_bounds_and_no_volume(daemon):
    got = inspect(daemon, m.obj(faces=[]))
    assert [got[key] for key in ("triangles", "points", "area", "watertight", "volume")] == [0, 4, 0, False, None]
    assert got["bounds"]["max"] == [1, 0.75, 0.5]


def test_a_gltfs_instances_and_lists(daemon):
    nodes = [{"name": "car", "children": [1, 3], "scale": [2, 2, 2]}, {"children": [2]}, {"name": "left", "mesh": 0},
             {"name": "right", "mesh": 0, "translation": [-1, 0, 0], "scale": [-1, 1, 1]}, {"camera": 0}]
    model = gltf(CORNERS, SIDES, nodes, textures=[{"source": 0}, {"source": 1}],
                 images=[{"name": "oak", "uri": "data:;base64," + base64.b64encode(m.quarters_png()).decode()},
                         {"uri": "lost.png"}],
                 materials=[{"name": "paint", "alphaMode": "MASK", "emissiveTexture": {"index": 1},
                             "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
                 cameras=[{"name": "front", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
                 extensions={"KHR_materials_variants": {"variants": [{"name": "red"}]}},
                 animations=[{"name": "drive", "samplers": [{"input": 1, "output": 2}],
                              "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}])
    model["meshes"][0]["primitives"][0]["material"] = 0
    model["accessors"] += [{"bufferView": 0, "byteOffset": 16, "componentType": 5126, "count": 2, "type": kind}
                           for kind in ("SCALAR", "VEC3")]
    got = inspect(daemon, model)
    assert_conforms(daemon.request("GET", "/openapi.json").json(), "Inspection", got)
    assert [got[key] for key in ("triangles", "vertices", "area", "volume", "unit")] == [24, 16, 48, 16, "meter"]
    assert got["bounds"] == {"min": [-4, 0, 0], "max": [2, 2, 2]}
    assert sorted(tuple(node.values()) for node in got["nodes"]) == [
        ("car", None, 0), ("left", 0, 12), ("right", 0, 12)]
    assert got["materials"] == [{"name": "paint", "mode": "cutout", "double_sided": False, "triangles": 24}]
    assert sorted(tuple(texture.values()) for texture in got["textures"]) == [
        ("lost.png", "lost.png", "missing", None, None), ("oak", None, "ok", 16, 16)]
    assert (got["animations"], got["variants"]) == ([{"name": "drive", "duration": 1}], [{"name": "red"}])
    assert got["cameras"] == [{"name": "front", "projection": "perspective"}]
    assert any("lost.png" in warning for warning in got["warnings"])


def test_a_skin_is_measured_at_rest(daemon):
    got = inspect(daemon, m.skinned_collada(m.WEDGE, m.WEDGE_FACES, 2, 5))
    assert got["volume"] == pytest.approx(0.0625) and got["bounds"]["max"][0] < 5


def test_it_takes_what_a_preview_takes(daemon, tmp_path):
    body, headers = multipart(TEXTURED)
    got = inspect(daemon, body, headers=headers)
    assert got["textures"] == [{"name": "maps/t.png", "file": "maps/t.png", "status": "ok", "width": 16, "height": 16}]
    (daemon.library / "inspected.zip").write_bytes(zipped(TEXTURED))
    assert inspect(daemon, zipped(TEXTURED)) == inspect(daemon, b"", "name=inspected.zip&width=9") == got
    assert json.loads(rasterd("inspect", daemon.library / "inspected.zip").stdout) == got
    assert_refused(daemon.post("/v1/inspect", b"hello"), "not a model")
    assert_refused(daemon.post("/v1/inspect?nmae=a", m.obj()), '"name"')
    assert inspect(daemon, b"o caf\xe9\n" + m.obj())["nodes"][0]["name"] == "café"


def test_a_limit_on_pictures_refuses_no_inspection():
    with Daemon("--max-pixels", "100") as small:
        assert small.post("/v1/inspect", m.binary_stl()).json()["triangles"] == len(m.WEDGE_FACES)

"""An object's `materials`, `nodes` and `vertex_colors`."""
import base64
import json

import numpy as np
import pytest
from dataset_tools import refusal, render_arrays
from gltf_files import Gltf
from harness import Daemon
from model_files import skinned_collada
from scenes import SIDE, assert_color, flat_view, paint, wall
from sources import cg, shader
from traffic import metrics

RED, GREEN, BLUE, BLACK, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0), (1, 1, 1)
GREEN_PAINT = paint("Unlit", _Color="#00ff00")


def data_uri(content):
    return "data:;base64," + base64.b64encode(content).decode()


def cabinet(door=None, **more):
    """Unlit strips half a unit wide, from the left: a red door, its red handle, a blue wall and a blue shelf."""
    corners = np.float32([[0, -1, 0], [.5, -1, 0], [.5, 1, 0], [0, -1, 0], [.5, 1, 0], [0, 1, 0]]).tobytes()
    return data_uri(json.dumps({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "door", "mesh": 0, "translation": [-1, 0, 0], "children": [1]} | (door or {}),
                  {"name": "handle", "mesh": 0, "translation": [.5, 0, 0]},
                  {"name": "wall", "mesh": 1, "children": [3]}, {"mesh": 1, "translation": [.5, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": k}]} for k in (0, 1)],
        "materials": [{"name": name, "doubleSided": name == "paint", "extensions": {"KHR_materials_unlit": {}},
                       "pbrMetallicRoughness": {"baseColorFactor": [*color, 0.5]}}
                      for name, color in (("paint", RED), ("plaster", BLUE))],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}], "buffers": [{"byteLength": 72, "uri": data_uri(corners)}],
    } | more).encode())


def strips(image):
    return image[SIDE // 2, SIDE // 8::SIDE // 4]


@pytest.mark.parametrize("keys, colors", [
    ({}, [RED, RED, BLUE, BLUE]),
    ({"materials": {"paint": {"properties": {"_Color": "#00ff00"}}}}, [GREEN, GREEN, BLUE, BLUE]),
    ({"materials": {"paint": {"mode": "transparent"}}}, [(.5, 0, 0), (.5, 0, 0), BLUE, BLUE]),
    ({"materials": {"plaster": {"state": {"cull": "Front"}}, "paint": {}}}, [RED, RED, BLACK, BLACK]),
    ({"materials": {"paint": {"shader": "Unlit"}, "plaster": "green"}}, [WHITE, WHITE, GREEN, GREEN]),
    ({"material": "green", "materials": {"paint": {}}}, [RED, RED, GREEN, GREEN]),
    ({"materials": {"paint": {"shader": "Unlit"}}, "nodes": {"handle": {"material": "green"}}},
     [WHITE, GREEN, BLUE, BLUE]),
    ({"nodes": {"wall": {"material": GREEN_PAINT}}}, [RED, RED, GREEN, GREEN]),
    ({"nodes": {"door": {"visible": False}}}, [BLACK, BLACK, BLUE, BLUE]),
    ({"nodes": {"door": {"visible": False}, "handle": {"visible": True}}}, [BLACK, RED, BLUE, BLUE]),
    ({"nodes": {"door": {"position": [-0.5, 0, 1]}}}, [BLACK, RED, RED, BLUE]),
    ({"nodes": {"door": {"scale": [0.5, 1, 1]}}}, [RED, BLACK, BLUE, BLUE]),
    ({"nodes": {"handle": {"rotation": [0, 180, 0], "material": "green", "position": [0.5, 0, 1]}}},
     [GREEN, BLACK, BLUE, BLUE]),
])
def test_changes_reach_only_what_they_name(daemon, keys, colors):
    scene = flat_view([{"model": cabinet()} | keys], materials={"green": GREEN_PAINT})
    assert_color(strips(daemon.render(scene)), colors)


def test_an_adjusted_material_keeps_the_rest(daemon):
    tags = {"Queue": "Geometry+7", "RenderType": "Wood"}
    scene = flat_view([{"model": cabinet(), "materials": {"paint": {"tags": tags}}}])
    draws = [draw for draw in daemon.explain(scene)["draws"] if draw["material"] == "paint"]
    assert {(draw["shader"], draw["queue"], draw["render_type"]) for draw in draws} == {("Unlit", 2007, "Wood")}
    assert_color(strips(daemon.render(scene)), [RED, RED, BLUE, BLUE])


def test_two_objects_change_one_model_apart(daemon):
    def row(y, **keys):
        return {"model": cabinet(), "position": [0, y, 0], "scale": [1, 1 / 3, 1]} | keys

    image = daemon.render(flat_view([row(2 / 3, materials={"paint": {"properties": {"_Color": "#00ff00"}}}), row(0),
                                     row(-2 / 3, nodes={"door": {"visible": False}})]))
    assert_color(image[[5, 20, 35], 5], [GREEN, RED, BLACK])


@pytest.mark.parametrize("door", [{"scale": [2, 1, 1], "rotation": [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]},
                                  {"matrix": [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]}])
def test_a_new_rotation_keeps_the_nodes_position_and_scale(daemon, door):
    nodes = {"door": {"rotation": [0, 0, 0]}, "wall": {"visible": False}}
    parts = render_arrays(daemon, flat_view([{"model": cabinet(door), "nodes": nodes}]), "part")["part"]
    assert (parts == np.repeat([1, 2], SIDE // 2)).all()


def test_parts_and_labels_are_named_by_explain(daemon):
    nodes = {"door": {"label": 9}, "handle": {"label": 0}}
    scene = flat_view([{"model": cabinet(), "name": "cabinet", "label": 3, "nodes": nodes}])
    got = render_arrays(daemon, scene, "part", "label", "id")
    assert [list(strips(got[name])) for name in ("part", "label", "id")] == [[1, 2, 3, 4], [9, 0, 3, 3], [1] * 4]
    parts = [{"name": name, "part": k + 1} for k, name in enumerate(["door", "handle", "wall", "wall"])]
    assert daemon.explain(scene)["objects"] == [{"name": "cabinet", "id": 1, "label": 3, "parts": parts}]


def test_framing_follows_what_is_visible(daemon):
    camera = daemon.explain({"objects": [{"model": cabinet(), "nodes": {"wall": {"visible": False}}}]})["camera"]
    assert np.allclose(camera["look_at"], [-0.5, 0, 0], atol=1e-4)


def test_a_hidden_node_takes_its_light_with_it(daemon):
    model = cabinet({"extensions": {"KHR_lights_punctual": {"light": 0}}},
                    extensions={"KHR_lights_punctual": {"lights": [{"type": "directional", "name": "lamp"}]}})

    def lights(**keys):
        scene = flat_view([{"model": model, "lights": True, "material": paint("Lambert")} | keys])
        return {draw["light"] for draw in daemon.explain(scene)["draws"]}

    assert lights() == {"lamp"} and lights(nodes={"door": {"visible": False}}) == {None}


def test_an_objs_objects_and_groups_are_nodes(daemon):
    text = "".join(f"v {x} -1 0\nv {x} 1 0\n" for x in (-1, -.5, 0, .5, 1))
    for k, names in enumerate(["o left\ng pane", "g frame", "o right\ng pane", "g sill"]):
        text += f"{names}\nf {2 * k + 1} {2 * k + 3} {2 * k + 4} {2 * k + 2}\n"
    (daemon.library / "window.obj").write_text(text)
    scene = flat_view([{"model": "window.obj", "nodes": {"right": {"label": 1}, "pane": {"label": 2}}}])
    assert list(strips(render_arrays(daemon, scene, "label")["label"])) == [2, 0, 2, 1]


def test_a_moved_joint_moves_its_skin(daemon):
    square = [(0, -1, 0), (.5, -1, 0), (.5, 1, 0), (0, 1, 0)]
    (daemon.library / "skinned.dae").write_bytes(skinned_collada(square, [(0, 1, 2), (0, 2, 3)], 0, 0))
    for x, wanted in ((-1, [1, 0, 0, 0]), (0.5, [0, 0, 0, 1]), (None, [0, 0, 1, 0])):
        nodes = {} if x is None else {"bone": {"position": [x, 0, 0]}}
        ids = render_arrays(daemon, flat_view([{"model": "skinned.dae", "nodes": nodes}]), "id")["id"]
        assert list(strips(ids)) == wanted


def test_vertex_colors_can_be_ignored(daemon):
    (daemon.library / "red.obj").write_text("v -3 -1 0 1 0 0\nv 0 -1 0 1 0 0\nv 0 3 0 1 0 0\nf 1 2 3\n")
    mesh = {"positions": [0, -1, 0, 3, -1, 0, 0, 3, 0], "colors": [0, 0, 1] * 3}
    group = {"material": paint("Unlit"), "children": [{"model": "red.obj"}, {"mesh": mesh}]}
    assert_color(strips(daemon.render(flat_view([group | {"vertex_colors": False}]))), WHITE)
    assert_color(strips(daemon.render(flat_view([group]))), [RED, RED, BLUE, BLUE])


@pytest.mark.parametrize("keys, pointer, words", [
    ({"materials": {"pain": {}}}, "/materials/pain", 'did you mean "paint"'),
    ({"materials": {"upholstery": GREEN_PAINT}}, "/materials/upholstery", "paint, plaster"),
    ({"materials": {"paint": {"properties": {"_Colour": "red"}}}}, "/materials/paint/properties/_Colour", "_Color"),
    ({"materials": {"paint": "absent"}}, "/materials/paint", "unknown material"),
    ({"materials": ["paint"]}, "/materials", "object"),
    ({"nodes": {"Door": {"visible": False}}}, "/nodes/Door", 'did you mean "door"'),
    ({"nodes": {"door": {"visble": False}}}, "/nodes/door/visble", 'did you mean "visible"'),
    ({"nodes": {"door": {"label": -1}}}, "/nodes/door/label", "65535"),
])
def test_unknown_names_are_refused_with_the_nearest(daemon, keys, pointer, words):
    at, detail = refusal(daemon, flat_view([{"model": cabinet()} | keys]))
    assert at == "/objects/0" + pointer and words in detail


def test_a_mesh_has_no_parts(daemon):
    assert refusal(daemon, flat_view([{"mesh": "cube", "nodes": {}}]))[0] == "/objects/0/nodes"


TANGENTS = {"T": {"code": shader(cg("""struct v2f { float4 pos : SV_POSITION; float4 tangent : TEXCOORD0; };
    v2f vert(appdata_tan v) { v2f o; o.pos = UnityObjectToClipPos(v.vertex); o.tangent = v.tangent; return o; }
    float4 frag(v2f i) : SV_Target { return abs(i.tangent); }""", "vert"))}}
BY_NAME = {"materials": {"paint": {"shader": "T"}}}


@pytest.mark.parametrize("attributes, tangent", [
    ({"TANGENT": [(0.6, 0.8, 0, 1)] * 4}, (0.6, 0.8, 0)),
    ({"TEXCOORD_0": [(1, 0), (0, 0), (0, 1), (1, 1)]}, GREEN),
    ({"TANGENT": [(np.nan, 0, 0, 1)] * 4}, RED),
    ({"TANGENT": [(0, 1, 0, 1)] * 3}, RED),
], ids=["own", "generated", "not finite", "too few"])
def test_a_shader_that_is_given_by_name_has_tangents(daemon, attributes, tangent):
    model = data_uri(Gltf().square({"name": "paint"}, attributes).glb())
    assert_color(daemon.render(flat_view([{"model": model} | BY_NAME], shaders=TANGENTS)), tangent)


def test_no_change_to_its_parts_decodes_a_model_again():
    file = Gltf()
    file.square({"name": "paint", "emissiveTexture": file.texture(np.ones((512, 512, 3)))}, name="door")
    model = {"model": data_uri(file.glb())}
    with Daemon() as daemon:
        daemon.render(flat_view([model, wall(paint("T"))], shaders=TANGENTS))
        held = metrics(daemon)["cache_bytes"]
        for keys in (BY_NAME, {"materials": {"paint": {"mode": "cutout"}}}, {"vertex_colors": False},
                     {"nodes": {"door": {"material": paint("T"), "scale": 2}}}):
            daemon.render(flat_view([model | keys], shaders=TANGENTS))
        assert metrics(daemon)["cache_bytes"] - held < 512 * 512 < held

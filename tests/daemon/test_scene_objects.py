"""Objects, models in a scene, automatic framing, the studio rig and frames."""
import base64
import io
import json

import numpy as np
import pytest
from PIL import Image
from scenes import SIDE, assert_color, flat_view, paint, srgb_encode, unit, wall

WHITE = paint("Unlit")
CLEAR = {"width": 120, "height": 120, "background": "transparent"}


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def sliding_triangle():
    """A green glTF triangle that slides 4 units along X in 2 seconds, with a camera and a light."""
    numbers = np.array([-1, -1, 0, 1, -1, 0, 0, 1, 0] + [0, 2] + [0, 0, 0, 4, 0, 0], "<f4").tobytes()
    accessors = [(0, 3, "VEC3", [-1, -1, 0], [1, 1, 0]), (36, 2, "SCALAR", [0], [2]),
                 (44, 2, "VEC3", [0, 0, 0], [4, 0, 0])]
    return data_uri(json.dumps({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"name": "lamp", "type": "directional"}]}},
        "buffers": [{"uri": data_uri(numbers), "byteLength": len(numbers)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(numbers)}],
        "accessors": [{"bufferView": 0, "byteOffset": at, "componentType": 5126, "count": count, "type": kind,
                       "min": low, "max": high}
                      for at, count, kind, low, high in accessors],
        "materials": [{"name": "leaf", "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "cameras": [{"name": "front", "type": "perspective", "perspective": {"yfov": np.pi / 4, "znear": 0.1}}],
        "nodes": [{"mesh": 0}, {"camera": 0, "name": "front", "translation": [0, 0, 5]},
                  {"extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "scenes": [{"nodes": [0, 1, 2]}],
    }).encode())


def margins(picture):
    """The empty pixels to the left, right, top and bottom."""
    rows, columns = np.nonzero(picture[..., 3])
    return np.array([columns.min(), picture.shape[1] - 1 - columns.max(), rows.min(),
                     picture.shape[0] - 1 - rows.max()])


def assert_framed(picture):
    left, right, top, bottom = margins(picture)
    assert min(left, right, top, bottom) > 0, "cropped"
    assert min((left + right) / picture.shape[1], (top + bottom) / picture.shape[0]) <= 0.14, "too small"
    assert abs(left - right) <= 3 and abs(top - bottom) <= 3, "off centre"


def test_names_and_ids_follow_the_scenes_order(daemon):
    tree = [{"children": [wall(WHITE, name="child"), wall("named", 1, scale=1)]},
            {"mesh": "quad", "position": [0, 0, -1]}]
    scene = flat_view(tree, [{}], materials={"named": WHITE}, output={"buffer": "id"})
    explained = daemon.explain(scene)
    assert [(one["name"], one["id"]) for one in explained["objects"]] == [
        ("objects/0", 1), ("child", 2), ("objects/0/children/1", 3), ("objects/1", 4)]
    assert [(draw["material"], draw["shader"], draw["light"]) for draw in explained["draws"]] == [
        ("named", "Unlit", None), ("objects/0/children/0/material", "Unlit", None),
        ("default", "BlinnPhong", "lights/0")]
    assert list(daemon.render(scene)[SIDE // 2, [0, SIDE // 2], 0]) == [2, 3]


@pytest.mark.parametrize("rotation", [[0, 0, 90], [0, 0, 3, 3]])
def test_children_move_with_their_parent_and_take_a_groups_material(daemon, rotation):
    child = {"mesh": "quad", "position": [1, 1, 0], "scale": [1, 2, 1]}
    group = {"position": [0.5, 0, 0], "rotation": rotation, "scale": 0.5, "material": WHITE, "children": [child]}
    picture = daemon.render(flat_view([group], output={"background": "transparent"}))
    assert list(margins(picture)) == [10, 10, 5, 25]
    assert_color(picture[10, 20], [1, 1, 1])


def test_an_inline_mesh_gets_normals_and_decoded_colours(daemon):
    mesh = {"positions": [-3, -1, 0, 3, -1, 0, 0, 5, 0], "colors": [0.5, 0.25, 1] * 3}
    scene = flat_view([{"mesh": mesh, "material": paint("Lambert")}], [{"direction": [0, 0, -9]}],
                      settings={"color_space": "linear"})
    assert_color(daemon.render(scene), [0.5, 0.25, 1])


@pytest.mark.parametrize("encoding, factor", [(None, 2), ("RGBM", 5 * 0.5)])
def test_lightmap_encodings(daemon, encoding, factor):
    texture = {"width": 1, "height": 1, "pixels": [[0.2, 0.2, 0.2, 0.5]]}
    lightmap = {"texture": texture, "encoding": encoding} if encoding else texture
    assert_color(daemon.render(flat_view([wall(paint("Lambert"), lightmap=lightmap)])), [0.2 * factor] * 3)


def test_an_environment_from_a_texture_lights_and_shows(daemon):
    settings = {"color_space": "linear", "skybox": True, "environment": {"source": "white", "intensity": 0.25}}
    assert_color(daemon.render(flat_view([wall(paint("Lambert"), scale=1)], settings=settings)),
                 [srgb_encode(0.25)] * 3)


@pytest.mark.parametrize("mesh", ["quad", "plane", "cube", "sphere", "cylinder", "capsule", "cone", "torus"])
@pytest.mark.parametrize("size", [(120, 120), (200, 80), (80, 200)])
def test_every_primitive_is_framed(daemon, mesh, size):
    assert_framed(daemon.render({"objects": [{"mesh": mesh}], "output": CLEAR | {"width": size[0], "height": size[1]}}))


@pytest.mark.parametrize("scale, away", [(1e-9, 0), (1e9, 0), (1, 1e4)])
def test_framing_holds_at_any_scale(daemon, scale, away):
    assert_framed(daemon.render({"objects": [{"mesh": "cube", "scale": scale, "position": [away, -away, away]}],
                                 "output": CLEAR}))


@pytest.mark.parametrize("seed", range(8))
def test_scattered_objects_are_framed_from_any_side(daemon, seed):
    random = np.random.default_rng(seed)
    objects = [{"mesh": "sphere", "position": list(random.normal(size=3) * [3, 1, 2]),
                "scale": list(random.uniform(0.5, 2, 3)),
                "rotation": list(random.uniform(0, 360, 3))} for _ in range(5 if seed % 2 else 300)]
    camera = {"orbit": {"yaw": random.uniform(-180, 180), "pitch": random.uniform(-90, 90)},
              "fov": random.uniform(10, 70)}
    assert_framed(daemon.render({"objects": objects, "camera": camera, "output": CLEAR}))


def test_unused_vertices_and_backdrops_are_not_framed(daemon):
    mesh = {"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0, 90, 90, 90], "indices": [0, 1, 2]}
    backdrop = {"mesh": "cube", "scale": 500, "material": paint("Unlit", tags={"Queue": "Background+1"})}
    assert_framed(daemon.render({"objects": [{"mesh": mesh}, backdrop], "output": CLEAR}))


@pytest.mark.parametrize("keys, front", [
    ({}, [0, 0, 1]), ({"rotation": [0, 180, 0]}, [0, 0, -1]), ({"rotation": [0, -90, 0]}, [-1, 0, 0]),
    ({"scale": [-1, 1, 1]}, [0, 0, 1]), ({"rotation": [90, 0, 0]}, [0, -1, 0])])
def test_a_flat_subject_is_seen_from_its_front(daemon, keys, front):
    scene = {"objects": [{"mesh": "quad"} | keys], "output": CLEAR}
    camera = daemon.explain(scene)["camera"]
    assert unit(np.subtract(camera["position"], camera["look_at"])) @ front > 0.6
    assert_framed(daemon.render(scene))


def test_orbit_angles_and_zoom(daemon):
    def scene(**orbit):
        return {"objects": [{"mesh": "sphere"}], "camera": {"orbit": orbit}, "output": CLEAR}

    camera = daemon.explain(scene(yaw=90, pitch=45))["camera"]
    assert unit(np.subtract(camera["position"], camera["look_at"])) == pytest.approx(unit([1, 1, 0]), abs=1e-5)
    assert margins(daemon.render(scene(zoom=0.5))) == pytest.approx([120 * (1 - 0.45) / 2] * 4, abs=1)


def test_a_framed_camera_keeps_the_point_that_it_is_told_to_look_at(daemon):
    scene = {"objects": [{"mesh": "cube"}], "camera": {"look_at": [2, 0, 0]}, "output": CLEAR}
    assert daemon.explain(scene)["camera"]["look_at"] == [2, 0, 0]
    assert 0 < margins(daemon.render(scene)).min() <= 7


def test_the_explained_camera_gives_the_same_picture(daemon):
    scene = {"objects": [{"mesh": "torus", "position": [3, 2, 1]}], "output": CLEAR}
    assert (daemon.render(scene) == daemon.render(scene | {"camera": daemon.explain(scene)["camera"]})).all()


def test_an_empty_scene_is_its_background(daemon):
    assert_color(daemon.render({"objects": [], "output": {"background": "#369"}, "settings": {"shadow_floor": True}}),
                 [0.2, 0.4, 0.6])


def test_the_rig_lights_every_side_alike_and_demotes_nothing(daemon):
    def scene(yaw):
        return {"objects": [{"mesh": "sphere"}], "camera": {"orbit": {"yaw": yaw}}, "output": CLEAR,
                "settings": {"pixel_light_count": 0}}

    assert [draw["light"] for draw in daemon.explain(scene(0))["draws"]][0] == "key"
    assert not daemon.explain(scene(0))["lights_demoted"]
    front, back = (daemon.render(scene(yaw))[30:90, 30:90, :3] for yaw in (0, 180))
    assert front.min() > 60 and np.ptp(front) > 80 and np.abs(front - back).max() <= 4


def test_the_rig_gives_metals_something_to_reflect(daemon):
    scene = {"objects": [{"mesh": "sphere", "material": paint("Standard", _Metallic=1, _Roughness=0.1)}],
             "output": CLEAR}
    assert np.median(daemon.render(scene)[30:90, 30:90, :3]) > 80
    assert daemon.render(scene | {"lights": []})[..., :3].max() == 0


@pytest.mark.parametrize("lights", [{}, {"lights": []}, {"lights": [{"direction": [0.1, -1, 0]}]}])
def test_the_shadow_floor_shows_only_a_black_shadow(daemon, lights):
    scene = {"objects": [{"mesh": "sphere"}], "output": CLEAR | {"samples": 1},
             "settings": {"shadow_floor": 0.5}} | lights
    picture = daemon.render(scene)
    shadow = picture[(picture[..., 3] > 0) & (picture[..., 3] < 255)]
    assert len(shadow) > 200 and shadow[:, 3].max() > 127 and shadow[:, :3].max() == 0
    assert picture[:30, :10, 3].max() == 0


def cells(daemon, scene, rows, columns):
    return [cell for row in np.split(daemon.render(scene), rows) for cell in np.split(row, columns, axis=1)]


def test_a_turntable_goes_round_and_crops_no_frame(daemon):
    scene = {"objects": [{"mesh": "cube", "scale": [4, 1, 1]}], "camera": {"orbit": {"yaw": 0, "pitch": 0}},
             "output": CLEAR | {"frames": {"count": 8, "columns": 4}}}
    edges = np.array([margins(cell) for cell in cells(daemon, scene, 2, 4)])
    assert 0 < edges.min() <= 7
    assert edges[2, 0] > edges[0, 0] + 20 and np.abs(edges[:4] - edges[4:]).max() <= 1


def test_an_animation_is_framed_over_all_its_frames(daemon):
    scene = {"objects": [{"model": sliding_triangle(), "animation": "slide"}],
             "output": CLEAR | {"frames": {"count": 4, "duration": "animation"}}}
    lefts = [margins(cell)[0] for cell in cells(daemon, scene, 2, 2)]
    assert lefts == pytest.approx(6 + 108 / 5 * np.arange(4), abs=1.5)  # 5 units span 90% of the picture
    scene["output"]["frames"]["layout"] = "animated"
    animation = Image.open(io.BytesIO(daemon.post("/v1/render", scene).body))
    assert (animation.n_frames, animation.info["duration"]) == (4, 500)


def test_a_models_lights_and_camera_are_used_on_request(daemon):
    model = {"model": sliding_triangle(), "position": [1, 0, 0], "scale": 2}
    assert daemon.explain({"objects": [model]})["draws"][0]["light"] == "key"
    explained = daemon.explain({"objects": [model | {"lights": True, "camera": "front"}]})
    assert [(draw["material"], draw["light"]) for draw in explained["draws"]] == [("leaf", "lamp")]
    assert explained["camera"]["position"] == [1, 0, 10] and explained["camera"]["fov"] == pytest.approx(45)
    problem = daemon.post("/v1/explain", {"objects": [model | {"camera": "fornt"}]}).json()
    assert problem["pointer"] == "/objects/0/camera" and '"front"' in problem["detail"]


def test_a_models_materials_can_be_overridden_or_replaced(daemon):
    middle = (SIDE // 2, SIDE // 2)
    overridden = {"model": sliding_triangle(), "material": paint("Lambert", _Color="#f00")}
    assert_color(daemon.render(flat_view([overridden], [{"direction": [0, 0, -1]}]))[middle], [1, 0, 0])
    scene = flat_view([{"model": sliding_triangle()}])
    scene["camera"]["replacement"] = {"shader": "Unlit", "tag": "RenderType"}
    assert_color(daemon.render(scene)[middle], [0, 1, 0])

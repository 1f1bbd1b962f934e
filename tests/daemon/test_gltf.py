"""glTF models in scenes and previews, with pixels worked out from the specification."""
import numpy as np
import pytest
from gltf_files import UVS, Gltf
from harness import multipart
from scenes import assert_color, flat_view, paint, pixel_centres, srgb_encode

RED, GREEN, BLUE, WHITE, BLACK = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 0, 0)


def unlit(color=WHITE, alpha=1, texture=None, **keys):
    base = {"baseColorFactor": [*color, alpha]} | ({"baseColorTexture": texture} if texture else {})
    return {"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}} | keys


def matte(**keys):
    """White and purely diffuse."""
    return {"pbrMetallicRoughness": {"metallicFactor": 0},
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}}} | keys


def render(daemon, model, scene_lights=(), time=0, **keys):
    scene = flat_view([{"model": "a.glb"} | keys], scene_lights, settings={"color_space": "linear", "time": time})
    return daemon.post("/v1/render", *multipart({"a.glb": model.glb()}, scene)).image()


def quarters(picture):
    return picture[10::20, 10::20]


def test_a_textures_first_row_is_at_the_top(daemon):
    model, texels = Gltf(), [[RED, GREEN], [BLUE, (0.2, 0.4, 0.6)]]
    assert_color(quarters(render(daemon, model.square(unlit(texture=model.texture(texels))))), texels)


def test_factor_and_vertex_colour_multiply_in_linear_light(daemon):
    model = Gltf().square(unlit((0.5, 1, 0.2)), {"COLOR_0": [(0.5, 0.5, 1)] * 4})
    assert_color(render(daemon, model), srgb_encode([0.25, 0.5, 0.2]))


def test_a_texture_reads_the_uv_set_that_it_names_through_its_transform(daemon):
    model = Gltf()
    texture = model.texture([[RED, GREEN], [BLUE, WHITE]])
    texture |= {"texCoord": 2, "extensions": {"KHR_texture_transform": {"offset": [0, 0.5]}}}
    model.square(unlit(texture=texture), {"TEXCOORD_2": [(1 - u, v) for u, v in UVS]})
    assert_color(quarters(render(daemon, model)), [[WHITE, BLUE], [GREEN, RED]])


def test_a_normal_map_leans_along_the_uv_set_that_it_reads(daemon):
    model = Gltf()
    material = matte(normalTexture=model.texture([[(0.5, 0.8, 0.9)]]) | {"texCoord": 1})
    model.square(material, {"TEXCOORD_0": UVS[2:] + UVS[:2], "TEXCOORD_1": UVS})
    light = {"type": "directional", "direction": [0, -1, 0]}
    assert_color(render(daemon, model, [light]), srgb_encode([0.6] * 3))


def test_a_line_without_normals_adds_its_emission(daemon):
    model = Gltf()
    material = {"emissiveFactor": [0, 1, 1], "emissiveTexture": model.texture([[GREEN]])}
    ends = [(-1, -0.025, 0), (1, -0.025, 0)]
    model.square(material, {"POSITION": ends * 2, "COLOR_0": [RED] * 4})
    primitive = model.document["meshes"][0]["primitives"][0]
    primitive["mode"] = 1
    del primitive["attributes"]["NORMAL"]
    assert_color(render(daemon, model)[20, 20], (1, 1, 0))


def test_morphed_colours_stay_within_one(daemon):
    model = Gltf().square(unlit((0.25, 0.25, 0.25)), {"COLOR_0": [WHITE] * 4}, weights=[1])
    model.document["meshes"][0]["primitives"][0]["targets"] = [{"COLOR_0": model.accessor([(1, 0, -2)] * 4)}]
    assert_color(render(daemon, model), srgb_encode([0.25, 0.25, 0]))


@pytest.mark.parametrize("camera", [
    {"type": "perspective", "perspective": {"yfov": 2 * np.arctan(0.2), "aspectRatio": 2, "znear": 1}},
    {"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 1, "znear": 1, "zfar": 9}},
], ids=["perspective", "orthographic"])
def test_a_square_picture_holds_all_of_a_wide_cameras_view(daemon, camera):
    model = Gltf(cameras=[camera]).square(unlit())
    model.add("nodes", {"camera": 0, "translation": [0, 0, 5]})
    alpha = daemon.post("/v1/preview?width=40&height=40&camera=true", model.glb()).image()[..., 3]
    assert (alpha[10:30, 10:30] == 255).all() and alpha.astype(bool).sum() == 400


def test_a_model_that_cannot_be_seen_says_so(daemon):
    reply = daemon.post("/v1/preview?width=8&height=8", Gltf().square(unlit(alpha=0, alphaMode="BLEND")).glb())
    assert ["fully transparent" in warning for warning in reply.warnings()] == [True]


def test_webp_is_preferred_to_its_fallback(daemon):
    model = Gltf(extensionsRequired=["EXT_texture_webp"])
    texture = model.texture([[RED]])
    model.document["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": model.image([[GREEN]], "WEBP")}}
    assert_color(render(daemon, model.square(unlit(texture=texture))), GREEN)


@pytest.mark.parametrize("keys, expected", [
    ({}, RED),
    ({"alphaMode": "MASK"}, BLUE),
    ({"alphaMode": "MASK", "alphaCutoff": 0.25}, RED),
    ({"alphaMode": "BLEND"}, (0.25, 0, 0.75)),
])
def test_alpha_modes(daemon, keys, expected):
    model = Gltf().square(unlit(RED, 0.25, **keys)).square(unlit(BLUE), translation=[0, 0, -1])
    assert_color(render(daemon, model), srgb_encode(expected))


@pytest.mark.parametrize("node, double_sided, expected", [
    ({"scale": [-1, 1, 1]}, False, GREEN),
    ({"rotation": [0, 1, 0, 0]}, False, BLACK),
    ({"rotation": [0, 1, 0, 0]}, True, GREEN),
])
def test_only_back_faces_of_single_sided_materials_are_culled(daemon, node, double_sided, expected):
    assert_color(render(daemon, Gltf().square(unlit(GREEN, doubleSided=double_sided), **node)), expected)


def test_an_objects_material_replaces_the_files(daemon):
    assert_color(render(daemon, Gltf().square(unlit(RED)), material=paint("Unlit", _Color="#00f")), BLUE)


def test_a_normal_maps_green_points_to_the_textures_top(daemon):
    model = Gltf()
    model.square(matte(normalTexture=model.texture([[(0.5, 0.8, 0.9)]])))
    picture = render(daemon, model, [{"type": "directional", "direction": [0, -0.8, -0.6], "intensity": 0.5}])
    assert_color(picture, srgb_encode([0.5 * (0.6 * 0.8 + 0.8 * 0.6)] * 3), steps=2)


def test_a_point_lights_candelas_fall_off_with_the_square_of_distance(daemon):
    model = Gltf(extensions={"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 8}]}}).square(matte())
    model.add("nodes", {"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}})
    distance = np.linalg.norm(pixel_centres() - (0, 0, 2), axis=-1, keepdims=True)
    radiance = 8 / distance ** 2 * (2 / distance) / np.pi
    assert_color(render(daemon, model, lights=True), srgb_encode(radiance.repeat(3, axis=-1)), steps=2)


def test_clear_glass_tints_what_is_behind_it(daemon):
    glass = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "metallicFactor": 0, "roughnessFactor": 0},
             "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
    model = Gltf().square(glass).square(unlit(), translation=[0, 0, -1])
    assert_color(render(daemon, model), srgb_encode([0.96, 0.48, 0]), steps=2)


def test_an_animation_plays_at_the_scenes_time(daemon):
    model = Gltf().square(unlit(GREEN))
    model.add("animations", {
        "name": "Slide", "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        "samplers": [{"input": model.accessor([0, 4]), "output": model.accessor([(0, 0, 0), (2, 0, 0)])}]})
    assert_color(render(daemon, model, time=2), GREEN)
    picture = render(daemon, model, time=2, animation="Slide")
    assert_color(picture[:, :20], BLACK)
    assert_color(picture[:, 20:], GREEN)


@pytest.mark.parametrize("node", [{"scale": [1e-6] * 3}, {"scale": [1e9] * 3}, {"translation": [6378137, -1e9, 5e7]}])
def test_a_preview_is_the_same_at_any_scale_and_distance(daemon, node):
    plain, odd = (daemon.post("/v1/preview?width=64&height=64", Gltf().square(matte(), **keys).glb()).image()
                  for keys in ({}, node))
    assert (plain[..., 3] == 255).sum() > 1000
    assert (np.abs(plain - odd).max(axis=-1) > 3).sum() <= 8


def test_extensions_are_named_in_a_warning_or_a_refusal(daemon):
    for _ in range(2):
        reply = daemon.post("/v1/preview", Gltf(extensionsUsed=["ACME_fur"]).square(matte()).glb())
        assert reply.status == 200 and "ACME_fur" in reply.warnings()[0]
    reply = daemon.post("/v1/preview", Gltf(extensionsRequired=["ACME_fur"]).square(matte()).glb())
    assert reply.status == 422 and "ACME_fur" in reply.json()["detail"]

"""How materials, shaders and textures are read: defaults, spellings and what overrides what."""
import base64

import numpy as np
import pytest
from scenes import SIDE, assert_color, directional, flat_view, paint, srgb_decode, srgb_encode, wall

MID = (SIDE // 2, SIDE // 2)
RED, GREEN, BLUE = [1, 0, 0], [0, 1, 0], [0, 0, 1]
LIT = {"tags": {"LightMode": "ForwardBase"}, "program": "Lambert"}


def unlit(color, **keys):
    return {"program": "Unlit", "properties": {"_Color": color}} | keys


def shown(daemon, texture, settings=None, **properties):
    return daemon.render(flat_view([wall(paint("Unlit", _MainTex=texture, **properties))], settings=settings))


@pytest.mark.parametrize("keys, queue, render_type", [
    ({}, 2000, "Opaque"),
    ({"tags": {"queue": " geometry + 1 "}}, 2001, "Opaque"),
    ({"tags": {"Queue": "TRANSPARENT-100"}}, 2900, "Transparent"),
    ({"tags": {"Queue": "2450"}}, 2450, "TransparentCutout"),
    ({"tags": {"Queue": 2501}}, 2501, "Transparent"),
    ({"tags": {"Queue": "Overlay"}, "render_queue": 0}, 0, "Opaque"),
    ({"tags": {"Queue": "Overlay"}, "render_queue": -1}, 4000, "Transparent"),
    ({"mode": "Cutout"}, 2450, "TransparentCutout"),
    ({"mode": "additive", "tags": {"rendertype": "Mine"}}, 3000, "Mine"),
    ({"mode": "opaque", "render_queue": 3000}, 3000, "Opaque"),
    ({"shader": "own"}, 2010, "Custom"),
    ({"shader": "Own", "tags": {"Queue": "Background", "RenderType": "Mine"}}, 1000, "Mine"),
    ({"shader": "Heir"}, 3000, "Transparent"),
])
def test_queue_and_render_type(daemon, keys, queue, render_type):
    shaders = {"Own": {"tags": {"Queue": "Geometry+10", "RenderType": "Custom"}, "passes": [unlit(RED)]},
               "Heir": {"tags": {"Queue": "Transparent"}, "fallback": "Unlit"}}
    draw, = daemon.explain(flat_view([wall({"shader": "UNLIT"} | keys)], shaders=shaders))["draws"]
    assert (draw["queue"], draw["render_type"]) == (queue, render_type)


@pytest.mark.parametrize("color", ["#369", "#369f", "#336699", "#336699FF", [0.2, 0.4, 0.6], [0.2, 0.4, 0.6, 1]])
@pytest.mark.parametrize("space", ["linear", "Gamma"])
def test_every_spelling_of_a_colour(daemon, color, space):
    scene = flat_view([wall(paint("Unlit", _Color=color), scale=1)], settings={"color_space": space},
                      output={"background": color})
    assert_color(daemon.render(scene), [0.2, 0.4, 0.6, 1], 0)


def test_a_colour_may_be_brighter_than_white(daemon):
    scene = flat_view([wall(paint("Lambert", _Emission=[2, 2, 2]))], settings={"color_space": "linear"},
                      output={"exposure": 0.1})
    assert_color(daemon.render(scene), [srgb_encode(0.1 * srgb_decode(2))] * 3)


def test_comments_are_ignored_everywhere(daemon):
    note = {"comment": ["any", 1]}
    material = {"shader": "Unlit", "tags": note, "properties": {"_Color": GREEN} | note} | note
    scene = flat_view([wall(material, **note)], materials=note, shaders=note, textures=note, meshes=note, **note)
    assert_color(daemon.render(scene | {"$schema": "x"}), GREEN)


@pytest.mark.parametrize("state, expected", [
    ({"blend": "one  one"}, [0.75, 0.75, 0.75]),
    ({"blend": "DstColor Zero, One One"}, [0.125] * 3),
    ({"blend": "One One", "blend_op": "revsub, Max"}, [0.25] * 3),
    ({"color_mask": "gr"}, [0.25, 0.25, 0.5]),
    ({"color_mask": 0}, [0.5] * 3),
    ({"cull": "front", "zwrite": "Off"}, [0.5] * 3),
    ({"ztest": "less", "offset": "-1, -100"}, [0.25] * 3),
    ({"ztest": "Less", "offset": [1, 100]}, [0.5] * 3),
])
@pytest.mark.parametrize("shader", ["Unlit", "Own"])
def test_a_materials_state_overrides_its_main_pass(daemon, shader, state, expected):
    objects = [wall(paint("Unlit", _Color=[0.5] * 3)),
               wall(paint(shader, _Color=[0.25] * 3, state=state, render_queue=2001))]
    assert_color(daemon.render(flat_view(objects, shaders={"Own": {"passes": [{"program": "Unlit"}]}})), expected)


def test_a_pass_overrides_the_material_for_itself_alone(daemon):
    passes = [unlit(RED), {"program": "Unlit", "blend": "One One"}]
    assert_color(daemon.render(flat_view([wall(paint("S", _Color=BLUE))], shaders={"S": {"passes": passes}})),
                 [1, 0, 1])


def test_a_scenes_shader_hides_a_built_in_one_and_can_fall_back_to_it(daemon):
    scene = flat_view([wall(paint("Lambert"), 1), wall(paint("Phong"), cast_shadows=False)],
                      [directional(shadows="hard")],
                      shaders={"lambert": {"passes": [unlit(GREEN)], "fallback": "Lambert"}})
    assert_color(daemon.render(scene), GREEN)
    assert [draw["program"] for draw in daemon.explain(scene)["shadow_draws"]] == ["Lambert"]


@pytest.mark.parametrize("in_pass, in_material, cuts", [
    ({}, {}, False), ({"cutout": True}, {}, True), ({"properties": {"_Cutoff": 0.5}}, {}, True),
    ({}, {"_Cutoff": 0.5}, True), ({"cutout": False}, {"_Cutoff": 0.5}, False),
])
def test_a_pass_cuts_out_if_it_says_so_or_has_a_cutoff(daemon, in_pass, in_material, cuts):
    scene = flat_view([wall(paint("S", _Color=[1, 1, 1, 0.4], **in_material))],
                      shaders={"S": {"passes": [{"program": "Unlit"} | in_pass]}})
    assert (daemon.render(scene)[MID][0] == 0) == cuts


@pytest.mark.parametrize("shader, tags, casts", [
    ({}, {}, False),
    ({"fallback": "Off"}, {}, False),
    ({"fallback": "diffuse"}, {}, True),
    ({"fallback": "Transparent/VertexLit"}, {}, False),
    ({"fallback": "Caster"}, {}, True),
    ({"fallback": "Middle"}, {}, True),
    ({"fallback": "Lambert"}, {"ForceNoShadowCasting": True}, False),
    ({"fallback": "Lambert", "tags": {"forcenoshadowcasting": "true"}}, {}, False),
])
def test_a_fallback_supplies_the_shadow_caster(daemon, shader, tags, casts):
    shaders = {"S": {"passes": [LIT]} | shader, "Middle": {"passes": [unlit(RED)], "fallback": "Caster"},
               "Caster": {"passes": [{"tags": {"LightMode": "ShadowCaster"}}]}}
    scene = flat_view([wall(paint("S", tags=tags), 1, name="it"), wall(paint("Lambert"))],
                      [directional(shadows="hard")], shaders=shaders)
    assert any(draw["object"] == "it" for draw in daemon.explain(scene)["shadow_draws"]) == casts


@pytest.mark.parametrize("keys, shadowed", [
    ({}, True), ({"multi_compile": "multi_compile_fwdadd_fullshadows"}, True), ({"multi_compile": "FwdAdd"}, False)])
def test_fwdadd_has_no_shadows(daemon, keys, shadowed):
    added = {"tags": {"LightMode": "ForwardAdd"}, "program": "Lambert", "blend": "One One", "zwrite": False} | keys
    lights = [directional(color=RED), directional((1, 0, -1), color=BLUE, shadows="hard")]
    caster = wall(paint("Lambert"), position=[-0.5, 0, 0.5], scale=0.5)
    picture = daemon.render(flat_view([wall(paint("S")), caster], lights, shaders={"S": {"passes": [LIT, added]}}))
    assert_color(picture[MID], [1, 0, 0 if shadowed else 0.5 ** 0.5])


def test_a_replacement_keeps_values_and_queues(daemon):
    objects = [wall(paint("Lambert", _Color=GREEN, render_queue=2222, tags={"Team": "A"}), name="kept"),
               wall(paint("Lambert", tags={"Team": "b"}), 1), wall(paint("Lambert"), 2)]
    scene = flat_view(objects, shaders={"R": {"subshaders": [{"tags": {"team": "c"}, "passes": [unlit(RED)]},
                                                             {"tags": {"team": "a"},
                                                              "passes": [{"program": "Unlit"}]}]}})
    scene["camera"]["replacement"] = {"shader": "R", "tag": "TEAM"}
    assert [(d["object"], d["shader"], d["queue"]) for d in daemon.explain(scene)["draws"]] == [("kept", "R", 2222)]
    assert_color(daemon.render(scene), GREEN)
    scene["camera"]["replacement"]["tag"] = ""
    assert len(daemon.explain(scene)["draws"]) == 3
    assert_color(daemon.render(scene), RED)


def test_a_material_may_set_what_only_the_replacement_reads(daemon):
    scene = flat_view([wall(paint("Unlit", _Color="#000", _Specular=BLUE))], [directional()])
    scene["camera"]["replacement"] = {"shader": "BlinnPhong"}
    assert_color(daemon.render(scene), BLUE)


@pytest.mark.parametrize("keys, name", [({}, ""), ({"grab": "_Shared"}, "_Shared")])
def test_a_material_names_its_grab(daemon, keys, name):
    draws = daemon.explain(flat_view([wall(paint("Glass", **keys))]))["draws"]
    assert (draws[0]["light_mode"], draws[0]["grab"]) == ("GrabPass", name)


@pytest.mark.parametrize("name, color", [("white", 1), ("Black", 0), ("gray", 0.5)])
def test_constant_textures(daemon, name, color):
    assert_color(shown(daemon, name, {"color_space": "linear"}), [color] * 3)


def test_tiling_and_wrapping(daemon):
    stripes = {"width": 2, "height": 1, "pixels": ["#000", "#fff"], "filter": "point"}
    for wrap, expected in (("repeat", [1, 0, 1, 0]), ("clamp", [1, 1, 1, 1]), ("mirror", [1, 1, 0, 0])):
        row = shown(daemon, stripes | {"wrap": wrap}, _MainTex_ST=[2, 1, 0.5, 0])[0, SIDE // 8::SIDE // 4, 0]
        assert list(row // 255) == expected, wrap


def test_one_texture_is_decoded_as_a_colour_but_not_as_data(daemon):
    material = paint("BlinnPhong", _MainTex="t", _Color=RED, _SpecularMask="t", _Specular=BLUE)
    scene = flat_view([wall(material)], [directional()], settings={"color_space": "linear"},
                      textures={"t": {"width": 1, "height": 1, "pixels": [[0.5] * 3]}})
    assert_color(daemon.render(scene), [0.5, 0, srgb_encode(0.5)])


def test_checker(daemon):
    picture = shown(daemon, {"checker": {"cells": 4, "colors": [RED, BLUE]}, "filter": "point"})
    cells = np.arange(SIDE) * 4 // SIDE
    assert_color(picture, np.where(((cells[:, None] + cells) % 2)[..., None], BLUE, RED))


def test_gradients(daemon):
    def made(**keys):
        return shown(daemon, {"gradient": keys, "width": SIDE, "height": SIDE, "filter": "point"})[..., :1]

    v, u = (np.mgrid[:SIDE, :SIDE, :1][:2] + 0.5) / SIDE
    assert_color(made(), u)
    assert_color(made(direction="vertical", stops=[0.25, 0.75]), 2 * v - 0.5)
    assert_color(made(direction="radial"), 2 * np.hypot(u - 0.5, v - 0.5))
    assert_color(made(stepped=True, colors=["#000", [0.5] * 3, "#fff"]), np.floor(3 * u) / 2)


def noise(daemon, **keys):
    return shown(daemon, {"noise": {"cells": 3, "octaves": 1} | keys, "width": SIDE, "height": SIDE, "filter": "point"})


def test_noise_tiles_and_follows_its_seed(daemon):
    heights = noise(daemon)[..., 0]
    assert heights.std() > 15 and (heights != noise(daemon, seed=1)[..., 0]).mean() > 0.9
    for rows in (heights, heights.T):
        assert np.abs(rows[0] - rows[-1]).max() <= np.abs(np.diff(rows, axis=0)).max() + 1


def test_a_noise_normal_map_leans_away_from_rising_ground(daemon):
    down, right = np.gradient(noise(daemon)[..., 0].astype(float))
    normals = noise(daemon, normal_map=0.5)
    assert np.corrcoef(right.ravel(), normals[..., 0].ravel())[0, 1] < -0.9
    assert np.corrcoef(down.ravel(), normals[..., 1].ravel())[0, 1] > 0.9


def test_a_flat_texture_serves_as_a_panorama(daemon):
    scene = flat_view([], settings={"skybox": {"gradient": {"direction": "vertical", "stepped": True,
                                                            "colors": [BLUE, GREEN]}}})
    picture = daemon.render(scene)
    assert_color(picture[0], BLUE)
    assert_color(picture[-1], GREEN)


def test_a_render_texture_shows_a_second_camera_and_clamps(daemon):
    view = {"camera": {"position": [50, 0, 5], "look_at": [50, 0, 0], "ortho_size": 1}, "background": BLUE,
            "filter": "point"}
    objects = [wall(paint("Unlit", _MainTex="view", _MainTex_ST=[2, 1])),
               wall(paint("Unlit", _Color=RED), position=[49, 0, 0])]
    picture = daemon.render(flat_view(objects, textures={"view": view}))
    assert_color(picture[:, :SIDE // 4], RED)
    assert_color(picture[:, SIDE // 4:], BLUE)


@pytest.mark.parametrize("name, color", [("rebeccapurple", [0.4, 0.2, 0.6]), ("AliceBlue", [240 / 255, 248 / 255, 1]),
                                         ("yellowgreen", [154 / 255, 205 / 255, 50 / 255]), ("transparent", [0] * 3)])
def test_colours_take_css_names(daemon, name, color):
    assert_color(daemon.render(flat_view([wall(paint("Unlit", _Color=name))])), color, 0)
    refusal = daemon.post("/v1/render", flat_view([], output={"background": name + "x"}))
    assert f'did you mean "{name.lower()}"' in refusal.json()["detail"]


@pytest.mark.parametrize("material, shows", [
    (paint("Lambert"), True), (paint("Own"), True), (paint("Lambert", state={"cull": "Back"}), False),
    (paint("Sided"), False)])
def test_a_new_material_keeps_a_model_two_sided_and_lit(daemon, material, shows):
    sheet = b"v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 4 3 2 1\n"
    facing_away = "data:model/obj;base64," + base64.b64encode(sheet).decode()
    lit = {"program": "Lambert", "tags": {"LightMode": "ForwardBase"}}
    shaders = {"Own": {"passes": [lit]}, "Sided": {"passes": [lit | {"cull": "Back"}]}}
    scene = flat_view([{"model": facing_away, "material": material}], [directional(intensity=0.6)], shaders=shaders)
    assert_color(daemon.render(scene), [0.6 * shows] * 3)

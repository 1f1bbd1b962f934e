"""Ambient occlusion."""
import numpy as np
import pytest
from scenes import assert_color, directional, flat_view, paint, wall

AMBIENT = 0.8
GREY = paint("Lambert")


def shaded(daemon, objects, occlusion, lights=(), side=128, samples=1, settings=None, **sections):
    return daemon.render(flat_view(objects, lights, output={"width": side, "height": side, "samples": samples},
                                   settings={"ambient": [AMBIENT] * 3, "occlusion": occlusion} | (settings or {}),
                                   **sections))


def step(height, material=GREY):
    """A floor at z = 0, whose left half is raised."""
    return [wall(material, scale=9), {"mesh": "cube", "material": material, "position": [-2, 0, height / 2],
                                      "scale": [4, 8, height]}]


def openness_beside_step(distances, height, radius):
    """In each direction the horizon is the step's top edge. It hides sin² of the light, and fades out at the radius."""
    cosines = np.cos((np.arange(200) + 0.5) / 200 * np.pi - np.pi / 2)
    squared = (distances[:, None] / cosines) ** 2 + height ** 2
    return 1 - 0.5 * (height ** 2 / squared * np.maximum(1 - squared / radius ** 2, 0)).mean(axis=1)


@pytest.mark.parametrize("side", [128, 400])
def test_a_step_hides_its_share_of_the_sky(daemon, side):
    picture = shaded(daemon, step(0.15), {"radius": 0.4, "strength": 1}, side=side)[..., 0].astype(float)
    x = (np.arange(side) + 0.5) * 2 / side - 1
    rows, beside = picture[side // 4:-side // 4], x > 0.04
    assert (rows[:, x < 0] == 204).all() and (rows[:, x > 0.42] == 204).all()
    # A search in steps finds the edge a little further off than it is.
    assert np.abs(rows[:, beside] / 204 - openness_beside_step(x[beside], 0.15, 0.4)).max() < 0.07
    assert np.ptp(rows, axis=0).max() <= 1, "noise"
    assert np.diff(rows[0, beside]).min() >= -1, "bands"


@pytest.mark.parametrize("camera", [{"position": [1, 0.4, 2], "fov": 70}, {"position": [3, 1, 1], "ortho_size": 1}])
@pytest.mark.parametrize("shape", [{"mesh": "plane"}, {"mesh": "sphere"}, {"mesh": "cube", "rotation": [20, 30, 0]}])
def test_what_is_flat_or_convex_is_left_alone(daemon, shape, camera):
    plain, occluded = (shaded(daemon, [shape | {"material": GREY}], on, side=200, samples=4, camera=camera)
                       for on in (False, {"radius": 0.5}))
    assert (plain[..., 0] == 204).sum() > 2000
    assert_color(occluded, plain / 255, steps=2)


def test_what_is_far_in_front_leaves_no_halo(daemon):
    ball = {"mesh": "sphere", "material": GREY, "position": [0, 0, 2]}
    assert_color(shaded(daemon, [wall(GREY), ball], {"radius": 0.5}, side=200, samples=4), [AMBIENT] * 3, steps=2)


def test_a_thin_rod_does_not_take_the_shade_behind_it(daemon):
    rod = {"mesh": "cube", "material": paint("Lambert", _Color="#f00"), "position": [0.05, 0, 2],
           "scale": [0.011, 4, 0.01], "rotation": [0, 0, 1]}
    blue = paint("Lambert", _Color="#00f")
    plain, occluded = (shaded(daemon, [*step(0.15, blue), rod], on, side=200, samples=4)
                       for on in (False, {"radius": 0.4}))
    assert plain[..., 0].max() > 150 and occluded[100, 102, 2] < 190
    assert_color(occluded[..., :1], plain[..., :1] / 255)


def test_strength_is_a_power(daemon):
    once, twice = (shaded(daemon, step(0.15), {"radius": 0.4, "strength": power})[..., :1] / 204 for power in (1, 2))
    assert_color(twice * 204, once ** 2 * AMBIENT, steps=2)


@pytest.mark.parametrize("path", ["forward", "deferred", "prepass", "vertex_lit"])
def test_lights_and_emission_are_not_darkened(daemon, path):
    def lit(lights, material):
        return shaded(daemon, step(0.15, material), {"radius": 0.4}, lights, settings={"rendering_path": path})[..., :3]

    ambient = lit([], GREY)
    assert ambient.min() < 160
    assert_color(lit([directional(intensity=0.1)], paint("Lambert", _Emission=[0.05] * 3)), ambient / 255 + 0.15)


@pytest.mark.parametrize("metallic", [0, 1])
def test_the_environment_is_darkened_as_ambient_light_is(daemon, metallic):
    material = paint("Standard", _Metallic=metallic)
    settings = {"ambient": "#000", "environment": {"source": "white", "intensity": 0.7}}
    plain, occluded = (shaded(daemon, step(0.15, material), on, settings=settings)[..., :1]
                       for on in (False, {"radius": 0.4}))
    assert_color(occluded, plain / 255 * shaded(daemon, step(0.15), {"radius": 0.4})[..., :1] / 204, steps=2)


def test_what_is_transparent_or_cut_out_shades_nothing(daemon):
    for material in (paint("Lambert", mode="transparent"), paint("Lambert", mode="cutout", _Color="#fff0")):
        assert_color(shaded(daemon, [wall(GREY), step(0.15, material)[1]], {"radius": 0.4}), [AMBIENT] * 3)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_default_radius_follows_the_scene(daemon, scale):
    def framed(factor):
        objects = [{"scale": factor, "children": [{"mesh": "plane", "scale": 0.2, "material": GREY},
                                                  {"mesh": "sphere", "position": [0, 0.4, 0], "material": GREY}]}]
        return shaded(daemon, objects, True, camera={})[..., :3]

    usual = framed(1)
    assert ((usual > 0) & (usual < 170)).sum() > 100 and np.abs(framed(scale).astype(int) - usual).mean() < 0.1


def test_a_render_texture_has_its_own(daemon):
    camera = {"position": [50, 0, 5], "look_at": [50, 0, 0], "ortho_size": 1}
    screen = wall(paint("Unlit", _MainTex={"camera": camera, "filter": "point"}))
    seen = shaded(daemon, [screen, {"position": [50, 0, 0], "children": step(0.15)}], {"radius": 0.4})
    assert_color(seen, shaded(daemon, step(0.15), {"radius": 0.4}) / 255)


@pytest.mark.parametrize("value, cause", [
    ("yes", "strength"), ({"radius": 0}, "radius"), ({"strenght": 1}, "strength"), (-1, "0")])
def test_a_wrong_value_is_refused(daemon, value, cause):
    reply = daemon.post("/v1/render", flat_view([wall(GREY)], settings={"occlusion": value}))
    assert reply.status == 422 and cause in reply.json()["detail"] + reply.json()["pointer"]


SURFACE = """Shader "A" { SubShader { CGPROGRAM
#pragma surface surf %s
struct Input { float3 worldPos; };
void surf(Input i, inout SurfaceOutput%s o) { o.Albedo = 1; }
ENDCG } }"""
HAND_WRITTEN = """Shader "A" { SubShader { Pass { Tags { "LightMode" = "ForwardBase" } CGPROGRAM
#pragma vertex vert
#pragma fragment frag
#pragma multi_compile_fwdbase
#include "UnityCG.cginc"
float4 vert(float4 p : POSITION) : SV_POSITION { return UnityObjectToClipPos(p + float4(0, 0, 0.001, 0)); }
float4 frag() : SV_Target { return float4(UNITY_LIGHTMODEL_AMBIENT.rgb, 1); }
ENDCG } } }"""


@pytest.mark.parametrize("path", ["forward", "deferred", "prepass"])
@pytest.mark.parametrize("source", [SURFACE % ("Lambert", ""), SURFACE % ("Standard", "Standard"), HAND_WRITTEN],
                         ids=["Lambert", "Standard", "by hand"])
def test_a_shaders_source_is_darkened_as_a_built_in_one_is(daemon, source, path):
    plain, occluded = (shaded(daemon, step(0.15, paint("A")), on, settings={"rendering_path": path},
                              shaders={"A": {"code": source}})[..., :1] for on in (False, {"radius": 0.4}))
    assert plain.min() > 100
    assert_color(occluded, plain / 255 * shaded(daemon, step(0.15), {"radius": 0.4})[..., :1] / 204, steps=2)

"""Lights as shaders in source see them, against the built-in Lambert, which test_lights.py holds to the maths."""
import numpy as np
import pytest
from pictures import ball, ball_normals, dot, random_texels, texture
from scenes import assert_color, directional, flat_view, paint, srgb_decode, srgb_encode, unit, wall
from sources import cg, drawn_with, giving, shader, surface

ALBEDO = np.array([0.8, 0.6, 0.4])


def lit_passes(coordinates, transfer, attenuation):
    code = f"""
        #include "Lighting.cginc"
        #include "AutoLight.cginc"
        struct v2f {{ float4 pos : SV_POSITION; float3 place : TEXCOORD0; float3 normal : TEXCOORD1; {coordinates} }};
        v2f vert(appdata_full v) {{
            v2f o;
            o.pos = UnityObjectToClipPos(v.vertex);
            o.place = mul(unity_ObjectToWorld, v.vertex).xyz;
            o.normal = UnityObjectToWorldNormal(v.normal);
            {transfer};
            return o;
        }}
        float4 frag(v2f i) : SV_Target {{
            {attenuation};
            return _LightColor0 * a * saturate(dot(normalize(i.normal), normalize(UnityWorldSpaceLightDir(i.place))));
        }}"""
    return shader('Tags { "LightMode" = "ForwardBase" }' + cg("#pragma multi_compile_fwdbase" + code, "vert"),
                  'Tags { "LightMode" = "ForwardAdd" } Blend One One'
                  + cg("#pragma multi_compile_fwdadd" + code, "vert"))


WHITE = surface("o.Albedo = 1;")
LAMBERTS = {
    "surface": WHITE,
    "per fragment": lit_passes("SHADOW_COORDS(2)", "TRANSFER_SHADOW(o)", "UNITY_LIGHT_ATTENUATION(a, i, i.place)"),
    "per vertex": lit_passes("LIGHTING_COORDS(2, 3)", "TRANSFER_VERTEX_TO_FRAGMENT(o)",
                             "float a = LIGHT_ATTENUATION(i)"),
}
COOKIE = texture(random_texels(4, 4, 4), "bilinear")
POINT = {"type": "point", "position": [0.21, 0.13, 0.5], "range": 9}
SPOT = {"type": "spot", "position": [0.3, 0.2, 1], "direction": [-0.3, -0.1, -1], "range": 15, "spot_angle": 70}
LIGHTS = {
    "spot": SPOT,
    "spot with a wide rim": SPOT | {"inner_spot_angle": 10, "attenuation": "linear"},
    "spot facing away": SPOT | {"direction": [0, 0.1, 1]},
    "spot cookie": SPOT | {"cookie": COOKIE},
    "opaque cookie": SPOT | {"cookie": texture(random_texels(4, 4), "bilinear")},
    "point cookie": POINT | {"cookie": {"faces": [texture(random_texels(2, 2, 4, k)) for k in range(6)],
                                        "filter": "bilinear"}},
    "directional cookie": directional((0.3, -0.2, -1), cookie=COOKIE, cookie_size=1.3, position=[0.2, 0.1, 0]),
}


def both(daemon, code, place, lights, **sections):
    """The pictures with the source and with Lambert. `place` makes the objects from a material."""
    return [daemon.render(flat_view(place(paint(name)), lights, shaders={"S": {"code": code}}, **sections))
            for name in ("S", "Lambert")]


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("kind, path", [(kind, "forward") for kind in LAMBERTS] + [("surface", "prepass")])
def test_cones_and_cookies(daemon, kind, path, light):
    camera = {"position": [0, 0, 5], "fov": 22}
    for lights in [LIGHTS[light]], [LIGHTS[light], directional(intensity=2, color=[0, 0, 1])]:
        image, expected = both(daemon, LAMBERTS[kind], lambda material: [wall(material)], lights, camera=camera,
                               settings={"rendering_path": path})
        assert (expected[..., 0].max() > 60) != (light == "spot facing away")
        assert_color(image, expected / 255, 2)


def lamps(count):
    return [{"type": "point", "position": [3 * np.cos(k), 3 * np.sin(k), 2], "range": 20, "intensity": 0.6 - k / 20,
             "color": random_texels(1, 1, seed=k)[0, 0].tolist()} for k in range(count)]


@pytest.mark.parametrize("count", [4, 9], ids=["vertex", "vertex and harmonics"])
def test_lamps_beyond_the_pixel_count(daemon, count):
    image, expected = both(daemon, WHITE, lambda material: [ball(material)], lamps(count),
                           settings={"pixel_light_count": 1, "color_space": "linear", "ambient": [0.1, 0.2, 0.1]})
    inside, _ = ball_normals()
    assert_color(image[inside], expected[inside] / 255, 3)


@pytest.mark.parametrize("space", ["linear", "gamma"])
def test_harmonics_are_summed_as_linear_light(daemon, space):
    color, ambient, toward = np.array([0.9, 0.6, 0.3]), np.array([0.3, 0.4, 0.3]), unit([1, 2, 2])
    light = directional(-toward, color=color.tolist(), render_mode="not_important")
    scene = drawn_with(WHITE, lights=[light], settings={"color_space": space, "ambient": ambient.tolist()})
    scene["objects"] = [ball(paint("S"))]
    inside, normals = ball_normals()
    cosine = dot(normals, toward)
    expected = srgb_decode(ambient) + srgb_decode(color) * (3 + 16 * cosine + 15 * cosine ** 2) / 34
    assert_color(daemon.render(scene)[inside], srgb_encode(expected), 3)


def test_a_gamma_scenes_environment_keeps_its_level(daemon):
    settings = {"environment": {"source": "white", "intensity": 0.5}}
    assert_color(daemon.render(drawn_with(WHITE, settings=settings)), [0.5] * 3, 2)


def test_a_vertex_light_has_no_cone(daemon):
    light = SPOT | {"position": [0, 0, 1], "direction": [0, 0, -1], "spot_angle": 10, "render_mode": "not_important"}
    assert_color(daemon.render(drawn_with(WHITE, lights=[light])), [3 ** -0.5 / (1 + 25 * 3 / 15 ** 2)] * 3, 2)


@pytest.mark.parametrize("path", ["forward", "deferred", "prepass"])
@pytest.mark.parametrize("encoding, space, scale", [
    ("dldr", "gamma", 2), ("rgbm", "gamma", 5 * 0.4),
    ("dldr", "linear", 4.595), ("rgbm", "linear", 34.49 * 0.4 ** 2.2)])
def test_a_lightmap_lies_upright_and_replaces_the_ambient(daemon, path, encoding, space, scale):
    texels = np.dstack([random_texels(2, 2) / 2, np.full((2, 2), 0.4)])
    scene = drawn_with(surface("o.Albedo = float3(0.8, 0.6, 0.4);"), camera={"position": [0, 0, 5], "fov": 22},
                       settings={"rendering_path": path, "color_space": space, "ambient": [0.3, 0.3, 0.3]})
    scene["objects"][0]["lightmap"] = {"texture": texture(texels), "encoding": encoding}
    baked = texels[..., :3]
    expected = ALBEDO * scale * baked if space == "gamma" else srgb_encode(ALBEDO * scale * srgb_decode(baked))
    assert_color(daemon.render(scene)[10::20, 10::20], expected, 2)


@pytest.mark.parametrize("fallback, shadowed", [("Diffuse", True), ("Legacy Shaders/VertexLit", True),
                                                ("Standard", True), ("Transparent/VertexLit", False)])
@pytest.mark.parametrize("passes", [shader(giving("1")), WHITE], ids=["fragment", "surface"])
def test_a_fallback_lends_its_shadow(daemon, passes, fallback, shadowed):
    caster = passes[:-1] + f'Fallback "{fallback}" }}'
    image = daemon.render(drawn_with(WHITE, [wall(paint("C"), z=0.5, scale=0.4)],
                                     [directional((1, 0, -1), shadows="hard")], others={"C": caster}))
    assert_color(image[20, [30, 5]], [[0 if shadowed else 0.5 ** 0.5] * 3, [0.5 ** 0.5] * 3])


def test_a_directional_cookie_keeps_its_shadow_in_a_pass_with_full_shadows(daemon):
    light = directional((1, 0, -1), shadows="hard", cookie=texture([[[1, 1, 1, 0.5]]]))
    image = daemon.render(drawn_with(surface("o.Albedo = 1;", options="fullforwardshadows"),
                                     [wall(paint("Lambert"), z=0.5, scale=0.4)], [light]))
    assert_color(image[20, [30, 5]], [[0] * 3, [0.5 * 0.5 ** 0.5] * 3])

"""The engine as shaders in source see it."""
import numpy as np
import pytest
from scenes import assert_color, directional, flat_view, paint, pixel_centres, unit, wall
from sources import LIT, cg, drawn_with, giving, shader, surface

ALBEDO = np.array([0.8, 0.6, 0.4])
DIFFUSE = surface("o.Albedo = float3(0.8, 0.6, 0.4);", options="fullforwardshadows")
ATTENUATED = "float4 frag(v2f i) : SV_Target { UNITY_LIGHT_ATTENUATION(a, i, i.place); return _LightColor0 * a; }"
RECEIVER = shader('Tags { "LightMode" = "ForwardBase" }'
                  + cg("#pragma multi_compile_fwdbase" + LIT + ATTENUATED, "vert"),
                  'Tags { "LightMode" = "ForwardAdd" } Blend One One'
                  + cg("#pragma multi_compile_fwdadd_fullshadows" + LIT + ATTENUATED, "vert"))


@pytest.mark.parametrize("fuse", [True, False])
@pytest.mark.parametrize("path", ["forward", "deferred", "prepass"])
def test_a_surface_is_lit_alike_on_each_path(daemon, path, fuse):
    lights = [directional((0, -1, -1), intensity=0.5), {"type": "point", "position": [0, 0, 2], "range": 10}]
    to_lamp = np.array([0, 0, 2]) - pixel_centres()
    lamp = unit(to_lamp)[..., 2:] / (1 + 25 * (to_lamp ** 2).sum(-1, keepdims=True) / 100)
    image = daemon.render(drawn_with(DIFFUSE, lights=lights, settings={"rendering_path": path, "fuse_passes": fuse}))
    assert_color(image, ALBEDO * (0.5 * 0.5 ** 0.5 + lamp), 3)


def test_the_vertex_lit_path_draws_vertex_passes(daemon):
    code = shader('Tags { "LightMode" = "Vertex" } Lighting On Material { Diffuse (0.8, 0.6, 0.4, 1) }'
                  'SetTexture [_MainTex] { combine primary double }')
    image = daemon.render(drawn_with(code, lights=[directional((0, -1, -1))],
                                     settings={"rendering_path": "vertex_lit"}))
    assert_color(image, ALBEDO * 0.5 ** 0.5, 2)


@pytest.mark.parametrize("light", [
    directional((1, 0, -1)),
    {"type": "point", "position": [-2, 0, 2], "range": 100},
    {"type": "spot", "position": [-2, 0, 2], "direction": [1, 0, -1], "range": 100, "spot_angle": 100},
], ids=lambda light: light["type"])
def test_a_caster_that_moves_and_discards_shadows_each_kind_of_light(daemon, light):
    caster = shader('Tags { "LightMode" = "ShadowCaster" } Cull Off' + cg("""#pragma multi_compile_shadowcaster
        struct v2f { V2F_SHADOW_CASTER; float up : TEXCOORD1; };
        v2f vert(appdata_base v) { v2f o; v.vertex.x -= 1; TRANSFER_SHADOW_CASTER(o) o.up = v.vertex.y; return o; }
        float4 frag(v2f i) : SV_Target { clip(i.up); SHADOW_CASTER_FRAGMENT(i) }""", "vert"))
    image = daemon.render(drawn_with(RECEIVER, [wall(paint("C"), z=0.5, scale=0.5)], [light | {"shadows": "hard"}],
                                     others={"C": caster}))
    assert_color(image[17, 20], (0, 0, 0))
    assert (image[[23, 17], [20, 32], :3] > 200).all()


def test_fog_follows_the_depth(daemon):
    fog = {"color": [0, 0, 1], "start": 0, "end": 20}
    camera = {"position": [0, 0, 5], "fov": 20, "near": 0.01, "far": 1000}
    image = daemon.render(drawn_with(surface("o.Emission = float3(1, 0, 0);"), settings={"fog": fog}, camera=camera))
    assert_color(image, (0.75, 0, 0.25), 2)


def test_the_environment_lights_a_surface_and_shows_in_a_mirror(daemon):
    settings = {"environment": {"source": "white", "intensity": 0.5}, "color_space": "linear"}
    for code in (surface("o.Albedo = 1;"), surface("o.Albedo = 1; o.Metallic = 1; o.Smoothness = 1;", "Standard")):
        assert_color(daemon.render(drawn_with(code, settings=settings)), [0.735] * 3, 3)


@pytest.mark.parametrize("name, expected", [("", 0.5), ("_Shared", 0.25)])
def test_a_named_grab_is_taken_once(daemon, name, expected):
    texture = name or "_GrabTexture"
    code = shader(giving(f"tex2D({texture}, i.uv) + 0.25", f"sampler2D {texture};"),
                  before='Tags { "Queue" = "Transparent" } GrabPass { %s }' % (name and f'"{name}"'))
    assert_color(daemon.render(drawn_with(code, [wall(paint("S"), z=1)])), [expected] * 3)


def test_alpha_to_mask_covers_a_share_of_the_samples(daemon):
    code = shader("AlphaToMask On" + giving("float4(1, 1, 1, 0.5)"))
    assert_color(daemon.render(drawn_with(code, output={"samples": 4})), [0.5] * 3)


def test_the_data_buffers_leave_out_what_is_discarded(daemon):
    code = shader(cg("float4 frag(v2f_img i) : SV_Target { clip(i.uv.x - 0.5); return 1; }"))
    ids, normals = (daemon.render(drawn_with(code, output={"buffer": buffer})) for buffer in ("id", "normal"))
    assert list(ids[20, [5, 35], 0]) == [0, 1]
    assert_color(normals[20, 35], (0.5, 0.5, 1))
    depths = daemon.post("/v1/render", drawn_with(code, output={"buffer": "depth", "format": "rgba"})).body
    assert np.frombuffer(depths, "f4").reshape(40, 40)[20, [5, 35]] == pytest.approx([0, 5], abs=1e-3)


def test_a_skybox_may_be_a_material_in_source(daemon):
    code = shader("Cull Off ZWrite Off" + giving("float4(0, 0.5, 1, 1)"))
    scene = flat_view([], shaders={"Sky": {"code": code}}, settings={"skybox": {"shader": "Sky"}})
    assert_color(daemon.render(scene), (0, 0.5, 1))

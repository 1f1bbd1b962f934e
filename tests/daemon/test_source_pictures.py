"""What shaders in source read from textures and the camera's buffers, and what they leave in the picture."""
import io

import numpy as np
import pytest
from harness import multipart
from pictures import ball, ball_normals, direction_cube, random_texels, texture
from PIL import Image
from scenes import assert_color, directional, flat_view, paint, srgb_encode, unit, wall
from sources import cg, drawn_with, giving, shader, surface

PERSPECTIVE = {"position": [0, 0, 5], "fov": 22, "near": 1, "far": 20}
CLEAR = {"background": [0, 0, 0, 0]}
TILTED = {"rotation": [-20, 30, 0], "scale": 1.4}
TILTED_NORMAL = unit([np.sin(np.pi / 6) * np.cos(np.pi / 9), np.sin(np.pi / 9), np.cos(np.pi / 6) * np.cos(np.pi / 9)])
FOUR_TARGETS = shader('Tags { "LightMode" = "Deferred" }' + cg("""
    void frag(v2f_img i, out float4 a : SV_Target0, out float4 b : SV_Target1, out float4 c : SV_Target2,
              out float4 d : SV_Target3) {
        a = float4(0.5, 0.4, 0.3, 0.9); b = float4(0, 0, 0, 0.25); c = float4(0.5, 0.5, 0, 1);
        d = float4(0.1, 0.2, 0.3, 1);
    }"""))


def blitted(scene, color, declarations):
    scene["shaders"]["Blit"] = {"code": shader("ZTest Always" + giving(color, declarations))}
    return scene | {"post": [{"effect": "shader", "material": paint("Blit")}]}


def test_the_engine_lights_a_deferred_passs_targets(daemon):
    image = daemon.render(drawn_with(FOUR_TARGETS, lights=[directional()], camera=PERSPECTIVE,
                                     settings={"rendering_path": "deferred"}))
    assert_color(image[20, 20], (0.6, 0.6, 0.6))


@pytest.mark.parametrize("code, targets", [
    (FOUR_TARGETS, [(0.5, 0.4, 0.3, 0.9), (0, 0, 0, 0.25), (0.5, 0.5, 0, 1), (0.1, 0.2, 0.3)]),
    (surface("o.Albedo = float3(0.5, 0.4, 0.3); o.Metallic = 1; o.Smoothness = 0.25; o.Occlusion = 0.9;"
             "o.Emission = float3(0.1, 0.2, 0.3);", "Standard"),
     [(0, 0, 0, 0.9), (0.5, 0.4, 0.3, 0.25), (*TILTED_NORMAL * (0.5, 0.5, -0.5) + 0.5, 1), (0.1, 0.2, 0.3)]),
], ids=["by hand", "surface"])
@pytest.mark.parametrize("target", range(4))
def test_a_blit_reads_the_gbuffer(daemon, code, targets, target):
    scene = drawn_with(code, camera=PERSPECTIVE, settings={"rendering_path": "deferred"})
    scene["objects"][0] |= TILTED | {"position": [0, 0.6, 0]}
    name = f"_CameraGBufferTexture{target}"
    color, alpha = (daemon.render(blitted(scene, f"tex2D({name}, i.uv).{channels}", f"sampler2D {name};"))
                    for channels in ("rgba", "aaaa"))
    assert_color(np.append(color[8, 20, :3], alpha[8, 20, 0]), targets[target])
    assert_color(color[35, 20], (0, 0, 0))


@pytest.mark.parametrize("material", [paint("S"), paint("Lambert")], ids=["source", "built-in"])
def test_a_blit_decodes_depths_and_normals(daemon, material):
    scene = drawn_with(surface("o.Albedo = 1;").replace("SubShader {", 'SubShader { Tags { "RenderType" = "Opaque" }'))
    scene["objects"] = [wall(material, **TILTED, position=[0.025, 0.575, 0])]
    declarations = """sampler2D _CameraDepthNormalsTexture;
        float4 decoded(float2 uv) {
            float4 both;
            DecodeDepthNormal(tex2D(_CameraDepthNormalsTexture, uv), both.w, both.xyz);
            return both;
        }"""
    assert_color(daemon.render(blitted(scene, "decoded(i.uv) / 2 + 0.5", declarations))[8, 20], TILTED_NORMAL / 2 + 0.5)
    assert_color(daemon.render(blitted(scene, "decoded(i.uv).w", declarations))[[8, 35], 20], [[5 / 20] * 3, [1] * 3])


@pytest.mark.parametrize("material", [paint("Half"), paint("Unlit", _Color=[1, 0.5, 0])], ids=["source", "built-in"])
@pytest.mark.parametrize("background", [(0, 0, 1, 0.25), (0, 0, 1, 1), (0, 0, 1, 0)])
def test_a_cameras_picture_is_upright_with_its_alpha(daemon, material, background):
    view = {"camera": {"position": [10, 0, 5], "look_at": [10, 0, 0], "ortho_size": 1}, "background": background}
    corner = wall(material, position=[9.5, 0.5, 0], scale=1)
    color, alpha = (daemon.render(drawn_with(
        shader(giving(f"tex2D(_T, i.uv).{channels}", "sampler2D _T;")), [corner], material={"_T": view},
        others={"Half": shader(giving("float4(1, 0.5, 0, 0.5)"))})) for channels in ("rgba", "aaaa"))
    read = np.dstack([color[..., :3], alpha[..., 0]])[10::20, 10::20].reshape(4, 4)
    assert_color(read, [(1, 0.5, 0, 0.5 if material["shader"] == "Half" else 1)] + [background] * 3)


@pytest.mark.parametrize("blend, expected", [
    ("Off", (1, 0.5, 0, 0.5)), ("SrcAlpha OneMinusSrcAlpha", (0.5, 0.25, 0.5, 0.25)),
    ("One One, Zero Zero", (1, 0.5, 1, 0))])
def test_a_cameras_picture_holds_what_was_blended_into_it(daemon, blend, expected):
    view = {"camera": {"position": [10, 0, 5], "look_at": [10, 0, 0], "ortho_size": 1}, "background": [0, 0, 1, 0]}
    objects = [wall(paint("Half"), position=[10, 1, 0]), wall(paint("Unlit"), position=[10, -1, 0])]
    code = shader(giving("i.uv.x < 0.5 ? tex2D(_T, i.uv) : tex2D(_T, i.uv).a", "sampler2D _T;"))
    image = daemon.render(drawn_with(code, objects, material={"_T": view},
                                     others={"Half": shader(f"Blend {blend}" + giving("float4(1, 0.5, 0, 0.5)"))}))
    assert_color(np.append(image[10, 10, :3], image[10, 30, 0]), expected)
    assert_color(image[30], (1, 1, 1))


def test_a_cubemap_reflects_as_in_the_built_in_shader(daemon):
    code = shader(properties='_Cubemap ("", Cube) = "" {}', before="""CGPROGRAM
        #pragma surface surf Lambert
        samplerCUBE _Cubemap;
        struct Input { float3 worldRefl; };
        void surf(Input IN, inout SurfaceOutput o) { o.Emission = texCUBE(_Cubemap, IN.worldRefl).rgb; }\nENDCG""")
    image, expected = (daemon.render(flat_view(
        [ball(paint(name, _Cubemap="sky"))], [directional()], textures=direction_cube(), shaders={"S": {"code": code}},
        camera={"position": [30, 20, 40], "fov": 2.1})) for name in ("S", "Reflection"))
    inside, _ = ball_normals()
    assert_color(image[inside], expected[inside] / 255, 3)


@pytest.mark.parametrize("space", ["gamma", "linear"])
@pytest.mark.parametrize("model, options, left, right", [
    ("Lambert", "", 1, 1), ("Lambert", "alpha", 0.25, 0.75), ("Lambert", "alpha:fade", 0.25, 0.75),
    ("Standard", "alpha:fade", 0.25, 0.75), ("Lambert", "alphatest:_Cutoff", 0, 1)])
def test_a_surface_over_a_transparent_background(daemon, model, options, left, right, space):
    code = surface("o.Emission = float3(0.8, 0.4, 0.2); o.Alpha = IN.worldPos.x < 0 ? 0.25 : 0.75;", model, options)
    code = code.replace("Properties {", 'Properties { _Cutoff ("", Float) = 0.5')
    lights = [{"type": "point", "position": [0, 0, -1]}]  # its pass adds no light, and so must add no alpha
    image = daemon.render(drawn_with(code, lights=lights, output=CLEAR, settings={"color_space": space}))
    assert_color(image[20, [5, 35], 3:], [[left], [right]])
    color = np.array([0.8, 0.4, 0.2])
    assert_color(image[20, 5 if left else 35], color if space == "gamma" else srgb_encode(color), 2)


@pytest.mark.parametrize("background", [[0, 0, 1, 1], [0, 0, 0, 0]])
@pytest.mark.parametrize("samples", [4, 8])
@pytest.mark.parametrize("path", ["forward", "deferred", "prepass"])
def test_edges_are_multisampled_as_a_built_in_shaders(daemon, path, samples, background):
    image, expected = (daemon.render(flat_view(
        [wall(material, scale=1.2, rotation=[0, 0, 25])], output={"samples": samples, "background": background},
        shaders={"S": {"code": surface("o.Emission = float3(1, 0.5, 0);")}}, camera=PERSPECTIVE,
        settings={"rendering_path": path})) for material in (paint("S"), paint("Unlit", _Color=[1, 0.5, 0])))
    assert len(np.unique(expected.reshape(-1, 4), axis=0)) == samples + 1
    assert_color(image, expected / 255)


@pytest.mark.parametrize("space", ["gamma", "linear"])
@pytest.mark.parametrize("state", ["", "Blend SrcAlpha OneMinusSrcAlpha", 'Tags { "Queue" = "AlphaTest" }'])
@pytest.mark.parametrize("filter", ["point", "trilinear"])
@pytest.mark.parametrize("source", ["pixels", "file"])
def test_a_texture_reads_back_what_was_written(daemon, source, filter, state, space):
    texels = random_texels(40, 40, 4)
    texels[::2, :, 3] = 0
    file = io.BytesIO()
    Image.fromarray((texels * 255).round().astype("u1")).save(file, "PNG")
    given = texture(texels, filter) if source == "pixels" else {"source": "t.png", "filter": filter}
    for read, expected in ("rgb", texels[..., :3]), ("aaa", texels[..., [3, 3, 3]]):
        code = shader(giving(f"float4(tex2D(_MainTex, i.uv).{read}, 1)", "sampler2D _MainTex;"), before=state,
                      properties='_MainTex ("", 2D) = "" {}')
        scene = drawn_with(code, material={"_MainTex": given}, settings={"color_space": space})
        image = daemon.post("/v1/render", *multipart({"t.png": file.getvalue()}, scene)).image()
        assert_color(image, srgb_encode(expected) if (read, space) == ("aaa", "linear") else expected)

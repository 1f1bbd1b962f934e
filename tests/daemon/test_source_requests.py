"""Shaders in source: how a request names them, gives them values, previews and checks them."""
import subprocess

import pytest
from harness import BINARY, Daemon, multipart
from scenes import assert_color, flat_view, paint, srgb_encode, wall
from sources import drawn_with, cg, giving, shader
from traffic import assert_problem

GREEN = shader('Name "Fill"' + giving("float4(0, 1, 0, 1)"), name="Lender/Green")
LINEAR = {"color_space": "linear"}


def refusal(daemon, scene):
    reply = daemon.post("/v1/render", scene)
    assert reply.status == 422, reply.body
    return reply.json()


@pytest.mark.parametrize("declaration, value, read, expected", [
    ("float4x4 _V;", [0, 0, 0, 0, 0.25] + [0] * 11, "_V[1][0]", 0.25),
    ("float3x3 _V;", [0, 0, 0, 0, 0.25] + [0] * 11, "_V[1][0]", 0.25),
    ("float3 _V[2];", [[0, 0, 0, 1], [0.5, 0, 0, 1]], "_V[1].x", 0.5),
    ("float2 _V[2];", [0, 0, 0, 0.75], "_V[1].y", 0.75),
    ("int _V;", 16777217, "_V & 1", 1),
    ("bool _V;", True, "_V ? 0.5 : 0", 0.5),
    ("sampler2D _V;", "red", "tex2D(_V, i.uv).r", 1),
    ("samplerCUBE _V;", {"faces": ["black"] * 4 + ["white", "black"]}, "texCUBE(_V, float3(0, 0, 1)).r", 1),
])
def test_a_uniform_takes_a_value_from_the_material_or_the_globals(daemon, declaration, value, read, expected):
    code = shader(giving(f"float4({read}, 0, 0, 1)", declaration))
    assert_color(daemon.render(drawn_with(code, material={"_V": value})), (expected, 0, 0))
    assert_color(daemon.render(drawn_with(code, settings={"globals": {"_V": value}})), (expected, 0, 0))


def test_only_colours_and_gamma_numbers_are_decoded(daemon):
    code = shader(giving("float4(_C.r, _G, _N, 1)", "float4 _C; float _G, _N;"),
                  properties='_C ("", Color) = (0.5, 0, 0, 1) [Gamma] _G ("", Float) = 0 _N ("", Float) = 0.5')
    image = daemon.render(drawn_with(code, material={"_G": 0.5}, settings=LINEAR))
    assert_color(image, (0.5, 0.5, srgb_encode(0.5)))


@pytest.mark.parametrize("attribute, keys, decoded", [
    ("", {}, True), ("[Normal]", {}, False), ("", {"srgb": False}, False), ("[Normal]", {"srgb": True}, True)])
def test_a_texture_is_colour_unless_it_is_said_to_be_data(daemon, attribute, keys, decoded):
    code = shader(giving("tex2D(_T, i.uv)", "sampler2D _T;"), properties=attribute + '_T ("", 2D) = "" {}')
    texture = {"width": 1, "height": 1, "pixels": [[0.5, 0.5, 0.5]]} | keys
    image = daemon.render(drawn_with(code, material={"_T": texture}, settings=LINEAR))
    assert_color(image, [0.5 if decoded else srgb_encode(0.5)] * 3)


def test_wrong_names_and_shapes_are_refused(daemon):
    code = shader(giving("_Matrix[0]", "#pragma multi_compile _ FANCY\nfloat4x4 _Matrix;"))
    assert "_Matrix" in refusal(daemon, drawn_with(code, material={"_Matirx": 1}))["detail"]
    assert "16 numbers" in refusal(daemon, drawn_with(code, material={"_Matrix": [1, 2]}))["detail"]
    assert "FANCY" in refusal(daemon, drawn_with(code, material={"keywords": ["FANCI"]}))["detail"]
    assert "_Other" in daemon.post("/v1/render", drawn_with(code, settings={"globals": {"_Other": 1}})).warnings()[0]


@pytest.mark.parametrize("declaration, read, value, expected", [
    ("float4x4 _V;", "_V[0]", [1, 2], "16 numbers"), ("float _V;", "_V", [1, 2], "a number"),
    ("float _V;", "_V", "#f00", "a number"), ("float4 _V;", "_V", [1] * 5, "up to 4"),
    ("float _V[2];", "_V[1]", [1, 2, 3], "up to 2"), ("float4 _V;", "_V", {"checker": True}, "up to 4"),
    ("sampler2D _V;", "tex2D(_V, i.uv)", 1, "a texture"), ("", "1", [0, 1], "a number")])
def test_a_global_of_the_wrong_shape_is_refused(daemon, declaration, read, value, expected):
    code = shader(("" if declaration else "Cull [_V]") + giving(read, declaration))
    for path in "/v1/render", "/v1/explain":
        reply = daemon.post(path, drawn_with(code, settings={"globals": {"_V": value}}))
        assert_problem(reply, 422, "_V", expected)
        assert reply.json()["pointer"] == "/settings/globals/_V"


def test_a_keyword_brings_in_its_own_uniform(daemon):
    code = shader(giving("R", "#pragma shader_feature ON\n#if ON\nfloat _R;\n#define R _R\n#else\n#define R 0\n#endif"))
    assert_color(daemon.render(drawn_with(code, material={"_R": 0.5, "keywords": ["ON"]})), [0.5] * 3)
    assert_color(daemon.render(drawn_with(code, material={"_R": 0.5})), [0] * 3)


def test_a_fault_has_its_place_in_explain_too(daemon):
    problem = daemon.post("/v1/explain", drawn_with(shader(giving("missing")))).json()
    assert (problem["code"], problem["file"], problem["line"]) == ("bad_shader", "S", 8)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_found_beside_a_shader_and_followed_as_they_change(tmp_path, encoding):
    folder = tmp_path / "Assets/Shaders"
    folder.mkdir(parents=True)
    (folder / "a.shader").write_text(shader(before='UsePass "Lender/Green/FILL"'))
    (folder / "b.shader").write_text(
        shader('Name "Fill"' + giving("TONE", '#include "Assets/tone.cginc"'), name="Lender/Green"), encoding)
    with Daemon("--library", tmp_path) as daemon:
        for tone in (0.25, 0.75):
            (tmp_path / "Assets/tone.cginc").write_text(f"#define TONE {tone}")
            assert_color(daemon.render(flat_view([wall(paint("Assets/Shaders/a.shader"))])), [tone] * 3)


def test_a_fallback_is_found_among_the_parts_or_warned_of(daemon):
    scene = drawn_with('Shader "Empty" { Fallback "Lender/Green" }')
    assert_color(daemon.post("/v1/render", *multipart({"x.shader": GREEN.encode()}, scene)).image(), (0, 1, 0))
    reply = daemon.post("/v1/render", drawn_with(shader(giving("1"), after='Fallback "Difuse"')))
    assert '"Diffuse"' in reply.warnings()[0]


def test_a_replacement_sees_a_built_in_tiling_in_unitys_space(daemon):
    scene = flat_view([wall(paint("Unlit", _MainTex_ST=[1, 0.25, 0, 0.25]))],
                      shaders={"R": {"code": shader(giving("_MainTex_ST.ywzx", "float4 _MainTex_ST;"))}})
    scene["camera"]["replacement"] = {"shader": "R"}
    assert_color(daemon.render(scene), (0.25, 0.5, 0))


def test_only_later_steps_read_a_buffer(daemon):
    code = shader(giving("tex2D(_T, i.uv).gbra", "sampler2D _T;"), before="ZTest Always")
    steps = [{"effect": "shader", "material": paint("S", _T="red"), "to": "half", "downsample": 2},
             {"effect": "shader", "material": "reader"}]
    materials = {"reader": paint("S", _T="half")}
    assert_color(daemon.render(drawn_with(code, post=steps, materials=materials)), (0, 1, 0))
    assert "buffer" in refusal(daemon, drawn_with(code, post=steps[::-1], materials=materials))["detail"]
    assert "buffer" in refusal(daemon, drawn_with(code, [wall("reader")], post=steps, materials=materials))["detail"]


def test_an_endless_loop_is_refused_by_name():
    code = shader(cg("float4 frag(v2f_img i) : SV_Target { while (i.uv.x < 2) i.uv = frac(i.uv * 3); return i.uv.x; }"),
                  name="Endless")
    with Daemon("--max-shader-steps", 10000) as daemon:
        assert '"Endless"' in refusal(daemon, drawn_with(code))["detail"]


def test_a_variant_is_compiled_once_for_all_materials_and_requests():
    code = shader(giving("_R", "float _R;"))
    scene = drawn_with(code, [wall(paint("S", _R=k / 400), z=k / 400) for k in range(1, 201)])
    with Daemon("--max-shader-variants", 1) as daemon:
        assert_color(daemon.render(scene), [0.5] * 3)
        scene["shaders"]["T"] = {"code": GREEN}
        scene["objects"].append(wall(paint("T"), z=1))
        assert_color(daemon.render(scene), (0, 1, 0))


def test_a_preview_shows_a_shader_on_a_mesh_or_a_model_as_time_passes(daemon):
    code = shader("Cull Off" + giving("float4(_Time.y, 0, 0, 1)")).encode("utf-8-sig")
    query = "/v1/preview?width=16&height=16&tonemap=none"
    reply = daemon.post(query + "&mesh=cube&frames=2&duration=1", code)
    assert not reply.warnings()
    assert_color(reply.image()[8, [8, 24]], [(0, 0, 0), (srgb_encode(0.5), 0, 0)])
    files = {"a.shader": code, "a.obj": b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"}
    assert_color(daemon.post(query + "&time=1", *multipart(files)).image()[2, 2], (1, 0, 0, 1))


def test_check_describes_a_shader(daemon):
    code = shader(giving("1", '#include "mine.cginc"'), properties='[Toggle(ON)] _A ("Label", Range(0, 2)) = 1')
    reply = daemon.post("/v1/shaders/check", *multipart({"mine.cginc": b"//", "a.shader": code.encode()}))
    assert reply.json() == {
        "name": "Test", "keywords": ["ON"], "passes": [{"name": "", "light_mode": "Always"}], "warnings": [],
        "properties": [{"name": "_A", "label": "Label", "type": "Range", "default": 1, "minimum": 0, "maximum": 2,
                        "attributes": ["Toggle"], "keywords": [None, "ON"]}]}


def test_the_commands_check_a_folder_and_render_a_shader(tmp_path):
    (tmp_path / "good.shader").write_text(GREEN)
    (tmp_path / "bad.shader").write_text(shader(giving("missing")))
    checked = subprocess.run([BINARY, "check", tmp_path], capture_output=True, text=True)
    assert checked.returncode == 1 and checked.stdout.startswith(f"{tmp_path}/bad.shader:8:")
    assert subprocess.run([BINARY, "check", tmp_path / "good.shader"]).returncode == 0
    drawn = subprocess.run([BINARY, "render", tmp_path / "good.shader", "-o", "-", "--width=9", "--height=9",
                            "--format=rgba", "--tonemap=none", "--jit=false"], capture_output=True)
    assert drawn.stdout[160:164] == bytes([0, 255, 0, 255])


def test_a_model_gets_tangents_along_its_u(daemon):
    code = shader(cg("""struct v2f { float4 pos : SV_POSITION; float4 tangent : TEXCOORD0; };
        v2f vert(appdata_tan v) { v2f o; o.pos = UnityObjectToClipPos(v.vertex); o.tangent = v.tangent; return o; }
        float4 frag(v2f i) : SV_Target { return i.tangent; }""", "vert"))
    model = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4\n"
    form = multipart({"a.shader": code.encode(), "a.obj": model})
    assert_color(daemon.post("/v1/preview?width=16&height=16&tonemap=none", *form).image()[8, 8], (0, 1, 0))

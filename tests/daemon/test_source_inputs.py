"""Shaders in source: what the vertex stage reads of a mesh."""
import pytest
from gltf_files import CORNERS, Gltf
from harness import multipart
from model_files import ply
from scenes import assert_color, flat_view, paint, srgb_encode
from sources import cg, drawn_with, shader


def showing(value):
    """A shader whose colour is this expression of the vertex `v`."""
    return shader(cg(f"""struct v2f {{ float4 pos : SV_POSITION; float4 color : COLOR; }};
        v2f vert(appdata_full v) {{ v2f o = {{UnityObjectToClipPos(v.vertex), {value}}}; return o; }}
        float4 frag(v2f i) : SV_Target {{ return i.color; }}""", vertex="vert"))


def test_a_missing_second_uv_set_is_zero(daemon):
    assert_color(daemon.render(drawn_with(showing("float4(v.texcoord1.xy + 0.5, 0, 1)"))), (0.5, 0.5, 0))


@pytest.mark.parametrize("space", ["linear", "gamma"])
@pytest.mark.parametrize("origin", ["scene", "a.glb", "a.ply"])
def test_vertex_colours_arrive_as_stored(daemon, origin, space):
    stored = (0.2, 0.4, 0.8)
    files = {"a.glb": Gltf().square({}, {"COLOR_0": [stored] * 4}).glb(),
             "a.ply": ply(CORNERS, [(0, 1, 2, 3)], vertex_color=(51, 102, 204))}
    mesh = {"positions": sum(map(list, CORNERS), []), "colors": list(stored) * 4, "indices": [0, 1, 2, 0, 2, 3]}
    thing = {"mesh": "square"} if origin == "scene" else {"model": origin, "up": "y"}
    scene = flat_view([thing | {"material": paint("S")}], shaders={"S": {"code": showing("v.color")}},
                      meshes={"square": mesh}, settings={"color_space": space})
    image = daemon.post("/v1/render", *multipart(files, scene)).image()
    assert_color(image, srgb_encode(stored) if space == "linear" else stored)

"""`settings.draw_limit`, and what /v1/explain says of each draw."""
import numpy as np
import pytest
from scenes import directional, flat_view, paint, wall

SOURCE = """Shader "Two" {
  Properties { [Toggle(GLOW)] _Glow ("", Float) = 1 }
  CGINCLUDE
  float4 vert(float4 p : POSITION) : SV_POSITION { return UnityObjectToClipPos(p); }
  float4 frag() : SV_Target { return 0.2; }
  ENDCG
  SubShader {
    Pass { Tags { "LightMode" = "Meta" } }
    GrabPass { }
    Pass {
      Name "Glow" Blend One One ZWrite Off Cull Off Offset -1, -2 Stencil { Ref 3 Pass Replace }
      CGPROGRAM
      #pragma vertex vert
      #pragma fragment frag
      #pragma shader_feature GLOW
      #pragma multi_compile PLAIN FANCY
      #pragma multi_compile _ UNUSED
      ENDCG
    }
  }
}"""


def limited(scene, limit):
    return scene | {"settings": scene["settings"] | {"draw_limit": limit}}


def centres(daemon, scene, count):
    return [daemon.render(limited(scene, limit))[8, 8, :3].tolist() for limit in range(count + 1)]


@pytest.mark.parametrize("mode", ["opaque", "transparent"])
def test_it_counts_light_passes_that_are_otherwise_fused(daemon, mode):
    lights = [directional(color=color, name=color) for color in ("#0f0", "#f00", "#00f")]
    scene = flat_view([wall(paint("Lambert", mode=mode))], lights)
    assert [draw["light"] for draw in daemon.explain(scene)["draws"]] == ["#0f0", "#f00", "#00f"]
    assert centres(daemon, scene, 4) == [[0, 0, 0], [0, 255, 0], [255, 255, 0], [255, 255, 255], [255, 255, 255]]
    assert daemon.explain(limited(scene, 2))["draws"] == daemon.explain(scene)["draws"][:2]


def test_a_grab_is_a_draw_and_a_source_pass_gives_its_state_and_variant(daemon):
    scene = flat_view([wall(paint("Unlit", _Color="#f00")), wall({"shader": "two", "render_queue": 3000}, z=2)],
                      shaders={"two": {"code": SOURCE}})
    back, grab, glow = daemon.explain(scene)["draws"]
    assert [(draw["pass"], draw["distance"]) for draw in (back, grab, glow)] == [(0, 5), (1, 3), (2, 3)]
    assert grab["state"] is None and "pass_name" not in back and glow["pass_name"].lower() == "glow"
    assert sorted(glow["keywords"]) == ["GLOW", "PLAIN"] and back["keywords"] == []
    assert glow["state"] == {
        "cull": "Off", "zwrite": False, "ztest": "LEqual", "blend": "One One, One One", "blend_op": "Add",
        "color_mask": "RGBA", "offset": [-1, -2],
        "stencil": {"ref": 3, "comp": "Always", "pass": "Replace", "fail": "Keep", "zfail": "Keep", "read_mask": 255,
                    "write_mask": 255}}
    assert centres(daemon, scene, 3) == [[0, 0, 0], [255, 0, 0], [255, 0, 0], [255, 51, 51]]


@pytest.mark.parametrize("path", ["forward", "deferred", "prepass", "vertex_lit"])
def test_every_limit_renders_and_the_last_gives_the_whole_frame(daemon, path):
    scene = {"output": {"width": 48, "height": 32}, "settings": {"rendering_path": path, "skybox": True},
             "lights": [directional((-1, -2, -1), shadows="hard", shadow_resolution=64),
                        {"type": "point", "position": [0, 2, 2]}],
             "objects": [{"mesh": "plane", "scale": .4}, {"mesh": "cube"},
                         {"mesh": "sphere", "position": [1, .5, 1], "material": {"shader": "Glass"}}]}
    draws = daemon.explain(scene)["draws"]
    frames = [daemon.render(limited(scene, limit)) for limit in range(len(draws) + 1)]
    assert (frames[0] == [0, 0, 0, 255]).all() and np.abs(frames[-1] - daemon.render(scene)).max() <= 1
    assert [draw["object"] for draw in draws if draw["distance"] is None] == ["skybox"]


def test_a_render_texture_is_drawn_whole(daemon):
    aside = [wall(paint("Unlit", _Color=color, mode="transparent"), position=[9, 0, z])
             for color, z in [("#f00", 0), ("#0f0", 1)]]
    view = {"camera": {"position": [9, 0, 5], "look_at": [9, 0, 0], "ortho_size": .5}, "width": 4, "height": 4}
    scene = flat_view([wall(paint("Unlit", _MainTex="view")), *aside], textures={"view": view})
    assert centres(daemon, scene, 1) == [[0, 0, 0], [0, 255, 0]]


def test_a_data_buffer_shows_the_objects_drawn_so_far(daemon):
    panes = [wall(paint("Unlit", mode="transparent"), z=z) for z in (1, 0)]
    scene = flat_view(panes, output={"buffer": "id"})
    alone = [daemon.render(scene | {"objects": objects})[8, 8, :3].tolist()
             for objects in ([panes[0] | {"position": [9, 0, 0]}, panes[1]], panes)]
    assert centres(daemon, scene, 2) == [[0, 0, 0], *alone] and alone[0] != alone[1]


def test_a_negative_limit_is_refused(daemon):
    assert daemon.post("/v1/render", limited(flat_view([]), -1)).json()["pointer"] == "/settings/draw_limit"

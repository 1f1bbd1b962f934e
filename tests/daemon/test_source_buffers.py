"""Shaders in source under a calibrated camera, and in the data buffers."""
import numpy as np
import pytest
from dataset_tools import lens_matrix, opencv_pose, render_arrays, world_rays
from scenes import assert_color, flat_view, pixel_centres, wall

LENS = {"fx": 70, "fy": 90, "cx": 12.25, "cy": 40.5}
POSE = opencv_pose([0.5, 0.2, 4], [0, -0.3, 0])
RAYS = world_rays(lens_matrix(**LENS), POSE, 50, 70)


def shader(vertex="o.pos = UnityObjectToClipPos(v);", fragment="return 1;", outputs=""):
    return {"shaders": {"own": {"code": f"""Shader "own" {{ SubShader {{ Pass {{ CGPROGRAM
        #pragma vertex vert
        #pragma fragment frag
        #include "UnityCG.cginc"
        struct v2f {{ float4 pos : SV_POSITION; float4 kept : TEXCOORD0; }};
        v2f vert(float4 v : POSITION) {{ v2f o; o.kept = v; {vertex} return o; }}
        float4 frag(v2f i{outputs}) : SV_Target {{ {fragment} }}
        ENDCG }} }} }}"""}}}


def calibrated(sections):
    return {"output": {"width": 70, "height": 50, "samples": 1}, "settings": {"color_space": "gamma"},
            "camera": {"intrinsics": LENS, "pose": POSE.tolist(), "convention": "opencv"},
            "objects": [{"mesh": "quad", "scale": [20, 20, 1], "material": {"shader": "own"}, "label": 8}]} | sections


@pytest.mark.parametrize("vertex, z", [
    ("o.pos = UnityObjectToClipPos(v);", 0),
    # Unity's z is ours negated.
    ("o.pos = mul(UNITY_MATRIX_P, mul(UNITY_MATRIX_MV, v - float4(0, 0, 1.5, 0)));", 1.5),
])
def test_buffers_hold_the_vertices_where_the_shader_put_them(daemon, vertex, z):
    got = render_arrays(daemon, calibrated(shader(vertex)), "depth", "position", "normal", "uv", "label")
    depth = (z - POSE[2, 3]) / RAYS[..., 2]
    points = POSE[:3, 3] + RAYS * depth[..., None]
    np.testing.assert_allclose(got["depth"], depth, rtol=1e-5)
    np.testing.assert_allclose(got["position"], points, atol=1e-4)
    np.testing.assert_allclose(got["uv"], points[..., :2] * [0.05, -0.05] + 0.5, atol=1e-5)
    assert np.allclose(got["normal"], [0, 0, 1], atol=1e-6) and (got["label"] == 8).all()


def test_the_inverse_projection_gives_each_pixels_ray(daemon):
    source = shader("o.kept = o.pos = UnityObjectToClipPos(v);",
                    "float4 ray = mul(unity_CameraInvProjection, i.kept / i.kept.w);"
                    "return float4(ray.xy / -ray.z * 0.5 + 0.5, 0, 1);")
    seen = RAYS @ POSE[:3, :3] * [1, -1, 0]
    assert_color(daemon.render(calibrated(source)), seen * 0.5 + [0.5, 0.5, 0])


def test_a_shaders_own_depth_and_discards_count(daemon):
    """The view's depth runs from 1 to 20, so a half is 10.5. The picture ends within a block."""
    source = shader(fragment="clip(i.kept.x - i.kept.y - 0.001); depth = 0.5; return 1;",
                    outputs=", out float depth : SV_Depth")
    scene = flat_view([wall({"shader": "own"}, 3), wall({}, -8)], output={"width": 37, "height": 37}, **source)
    got = render_arrays(daemon, scene, "depth", "position", "id", "uv")
    points = pixel_centres(37)
    kept = points[..., 0] > points[..., 1] + 0.002
    assert (got["id"] == np.where(kept, 1, 2)).all()
    points[..., 2] = np.where(kept, -5.5, -8)
    np.testing.assert_allclose(got["position"], points, atol=1e-5)
    np.testing.assert_allclose(got["depth"], 5 - points[..., 2], atol=1e-5)
    np.testing.assert_allclose(got["uv"], points[..., :2] * [0.5, -0.5] + 0.5, atol=1e-5)

"""What leaves a frame: alpha, tone maps, buffers, grabs and render textures."""
import numpy as np
import pytest
from scenes import (
    SIDE,
    assert_color,
    directional,
    flat_view,
    paint,
    pixel_centres,
    srgb_decode,
    srgb_encode,
    unit,
    wall,
)

POINTS = pixel_centres()
UNCHANGED = [{"effect": "convolution", "kernel": [[1]]}]


def neutral(c):
    c = c - (c.min() - 6.25 * c.min() ** 2 if c.min() < 0.08 else 0.04)
    if c.max() < 0.76:
        return c
    peak = 1 - 0.24**2 / (c.max() - 0.52)
    kept = 1 / (0.15 * (c.max() - peak) + 1)
    return c * peak / c.max() * kept + peak * (1 - kept)


def aces(c):
    v = np.dot([[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]], c / 0.6)
    v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081)
    return np.dot([[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]], v)


@pytest.mark.parametrize("name, curve", [("none", np.asarray), ("neutral", neutral), ("aces", aces)])
@pytest.mark.parametrize("exposure", [0.3, 4])
@pytest.mark.parametrize("post", [[], UNCHANGED], ids=["direct", "post"])
@pytest.mark.parametrize("background", [[0.2, 0.9, 1, 1], [0.2, 0.9, 1, 0.4], [0, 0, 0, 0]], ids=str)
def test_tone_maps_leave_the_background_alone(daemon, name, curve, exposure, post, background):
    color = [0.9, 0.6, 0.3]
    scene = flat_view(
        [wall(paint("Unlit", _Color=color), scale=1)],
        settings={"color_space": "linear"},
        post=post,
        output={"tonemap": name, "exposure": exposure, "background": background, "samples": 4},
    )
    image = daemon.render(scene)
    assert_color(image[20, 20], np.append(srgb_encode(curve(srgb_decode(color) * exposure)), 1))
    assert_color(image[0, 0], background, 0)


@pytest.mark.parametrize("post", [[], UNCHANGED], ids=["direct", "post"])
def test_alpha_is_straight(daemon, post):
    def pixel(*objects, **sections):
        return daemon.render(
            flat_view(objects, output={"background": "transparent", "samples": 4}, post=post, **sections)
        )[20, 20]

    half = {"mode": "transparent"}
    assert_color(pixel(wall(paint("Unlit", _Color=[1, 0.5, 0]), position=[-0.975, 0, 0])), [1, 0.5, 0, 0.5])
    assert_color(
        pixel(
            wall(paint("Unlit", _Color=[1, 0, 0, 0.5], **half), 1), wall(paint("Unlit", _Color=[0, 0, 1, 0.5], **half))
        ),
        [2 / 3, 0, 1 / 3, 0.75],
    )
    for state, color, expected in (
        ({}, [0.8, 0.4, 0, 0.5], [0.8, 0.4, 0, 0.5]),
        ({"blend": "One One, Zero One"}, [0.5, 0.25, 0], [1, 0.5, 0, 0.5]),
    ):
        assert_color(
            pixel(wall(paint("S", _Color=color)), shaders={"S": {"passes": [{"program": "Unlit"} | state]}}), expected
        )


def test_a_very_bright_edge_is_still_smooth(daemon):
    scene = flat_view(
        [wall(paint("Lambert"), position=[-0.975, 0, 0])], [directional(intensity=50)], output={"samples": 4}
    )
    assert_color(daemon.render(scene)[20, 20], [0.5] * 3)


@pytest.mark.parametrize("camera", [{"ortho_size": 1}, {"fov": 20}], ids=str)
def test_depth_is_the_distance_along_the_view_axis(daemon, camera):
    scene = flat_view(
        [wall(paint("Lambert"), -1.5, scale=1), wall(paint("Unlit"), 1, scale=0.3)],
        camera={"position": [0, 0, 5]} | camera,
        output={"buffer": "depth", "format": "rgba", "samples": 4},
    )
    depth = np.frombuffer(daemon.post("/v1/render", scene).body, "<f4").reshape(SIDE, SIDE)
    assert np.allclose(depth[20, [0, 13, 20]], [0, 6.5, 4], atol=1e-5)
    assert len(np.unique(depth.round(3))) == 3


def test_normals_are_in_world_space(daemon):
    image = daemon.render(
        flat_view([{"mesh": "sphere", "scale": [1.8, 1.2, 1.8], "rotation": [0, 70, 0]}], output={"buffer": "normal"})
    )
    x, y = POINTS[12:28, 12:28, 0] / 0.9, POINTS[12:28, 12:28, 1] / 0.6
    assert_color(
        image[12:28, 12:28], unit(np.stack([x / 0.9, y / 0.6, np.sqrt(1 - x * x - y * y) / 0.9], -1)) / 2 + 0.5, 2
    )
    assert image[0, 0].tolist() == [0, 0, 0, 0]


def test_ids_are_exact_and_unblended(daemon):
    hidden = [wall(paint("Unlit"), 9) for _ in range(300)]
    objects = [
        wall(paint("Lambert"), scale=1.2, rotation=[0, 0, 20], name="back"),
        wall(paint("Unlit", mode="transparent", _Color="#ffffff40"), 1, scale=0.5, rotation=[0, 0, 50], name="pane"),
    ]
    scene = flat_view(hidden + objects, output={"buffer": "id", "samples": 8})
    ids = daemon.render(scene)[..., :3] @ [1, 256, 65536]
    named = {entry["name"]: entry["id"] for entry in daemon.explain(scene)["objects"]}
    assert (ids[20, 20], ids[20, 11]) == (named["pane"], named["back"]) == (302, 301)
    assert np.unique(ids).tolist() == [0, 301, 302]


def glass(z, **keys):
    return wall(paint("Glass", _Distortion=0, _RefractAmount=1, **keys.pop("material", {})), z, **keys)


@pytest.mark.parametrize("samples", [1, 4])
def test_depth_and_stencil_outlive_a_grab(daemon, samples):
    mark = paint("Unlit", _Color="#00f", state={"stencil": {"ref": 3, "pass": "Replace"}})
    later = paint("Unlit", _Color="#f00", render_queue=3500, state={"stencil": {"ref": 3, "comp": "Equal"}})
    objects = [wall(mark, -1, scale=1), wall(paint("Unlit", _Color="#0f0"), 2, scale=0.4), wall(later)]
    output = {"width": 200, "height": 200, "samples": samples}
    plain = daemon.render(flat_view(objects, output=output))
    assert plain[100, [10, 60, 100], :3].tolist() == [[0, 0, 0], [255, 0, 0], [0, 255, 0]]
    panes = [glass(-0.5, scale=1.5), glass(-0.4, scale=0.1)]
    assert np.array_equal(daemon.render(flat_view(objects + panes, output=output)), plain)


@pytest.mark.parametrize("material, expected", [({}, [1, 0, 0]), ({"grab": "_Shared"}, [0, 0, 1])])
def test_a_named_grab_is_taken_once(daemon, material, expected):
    between = wall(paint("Unlit", _Color="#f00", mode="transparent"), 1)
    scene = flat_view(
        [wall(paint("Unlit", _Color="#00f"), -1), glass(0, material=material), between, glass(2, material=material)]
    )
    assert_color(daemon.render(scene), expected)


def watcher(x):
    return {"camera": {"position": [x, 0, 5], "look_at": [x, 0, 0], "ortho_size": 1}, "width": SIDE, "height": SIDE}


def test_render_textures_chain(daemon):
    objects = [
        wall(paint("Unlit", _MainTex="a")),
        wall(paint("Unlit", _MainTex="b", _Color=[1, 0.5, 1]), position=[10, 0, 0]),
        wall(paint("Unlit", _Color=[0, 1, 1]), position=[20.5, 0.5, 0], scale=1),
    ]
    image = daemon.render(flat_view(objects, textures={"a": watcher(10), "b": watcher(20)}))
    assert_color(image, (POINTS[..., :2] > 0).all(-1, keepdims=True) * np.array([0, 0.5, 1]))


@pytest.mark.parametrize("second", [0, 10])
def test_a_cycle_of_render_textures_is_an_error(daemon, second):
    objects = [wall(paint("Unlit", _MainTex="a")), wall(paint("Unlit", _MainTex="b"), position=[10, 0, 0])]
    reply = daemon.post("/v1/render", flat_view(objects, textures={"a": watcher(10), "b": watcher(second)}))
    assert reply.status == 422 and "cycle" in reply.json()["detail"]

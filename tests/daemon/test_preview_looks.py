"""The preview's options for light, colour and lens, and height maps."""
import io

import numpy as np
import pytest
from harness import multipart
from PIL import Image
from scenes import assert_color, flat_view, paint, srgb_decode, unit, wall

SQUARE = b"v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n"
# A floor and a wall.
CORNER = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nvt 0 0\nf 1/1 2/1 3/1 4/1\nf 1/1 5/1 6/1 2/1\n"


def grey_png(rows):
    Image.fromarray(np.uint8(rows)).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def preview(daemon, model, query="", sides=None):
    body = multipart({"a.obj": model} | (sides or {}))
    return daemon.post(f"/v1/preview?width=60&height=60&name=a.obj&{query}", *body).image()


def test_occlusion_is_on_unless_the_model_has_a_texture(daemon):
    on, off = (preview(daemon, CORNER, f"occlusion={flag}") for flag in ("true", "false"))
    assert (preview(daemon, CORNER) == on).all() and (on <= off).all() and (off - on).max() > 10
    textured = b"mtllib a.mtl\nusemtl m\n" + CORNER
    sides = {"a.mtl": b"newmtl m\nmap_Kd t.png\n", "t.png": grey_png([[200]])}
    assert (preview(daemon, textured, "", sides) == preview(daemon, textured, "occlusion=0", sides)).all()


def test_a_users_environment_lights_the_model_alone(daemon):
    def lit(grey, more=""):
        query = f"environment=sky.png&tonemap=none&color=fff&{more}"
        return preview(daemon, SQUARE, query, {"sky.png": grey_png(np.full((8, 16), grey))})[30, 30, :3]

    assert not lit(0).any()
    assert_color(lit(128), [128 / 255] * 3, steps=2)  # white reflects all of an even light
    assert srgb_decode(lit(255, "environment_intensity=0.25") / 255) == pytest.approx([0.25] * 3, abs=0.01)


def test_the_environments_options_start_from_the_default_look(daemon):
    usual = preview(daemon, CORNER)
    assert_color(preview(daemon, CORNER, "environment_rotation=360&environment_intensity=1"), usual / 255)
    assert np.abs(preview(daemon, CORNER, "environment_rotation=180").astype(int) - usual).max() > 20
    assert preview(daemon, CORNER, "environment_intensity=0")[..., :3].max() > 50
    assert preview(daemon, CORNER, "lights=none")[..., :3].max() > 50
    assert not preview(daemon, CORNER, "lights=none&environment_intensity=0")[..., :3].any()


def test_a_color_is_a_point_clouds_own(daemon):
    picture = preview(daemon, b"v 0 0 0\nv 1 1 0\n", "color=3080c0&tonemap=none&point_size=4&samples=1&yaw=0&pitch=0")
    points = picture[picture[..., 3] > 0]
    assert len(points) == 2 * 4 * 4 and (points == [0x30, 0x80, 0xc0, 255]).all()


def test_a_color_leaves_a_material_alone(daemon):
    model, sides = b"mtllib a.mtl\nusemtl m\n" + SQUARE, {"a.mtl": b"newmtl m\nKd 0 1 0\n"}
    assert (preview(daemon, model, "color=red", sides) == preview(daemon, model, "", sides)).all()


@pytest.mark.parametrize("zoom", [1, 0.5])
def test_an_orthographic_view_is_fitted_and_keeps_edges_parallel(daemon, zoom):
    covered = preview(daemon, SQUARE, f"projection=orthographic&yaw=60&pitch=0&zoom={zoom}")[..., 3] / 255
    assert covered.sum() == pytest.approx((54 * zoom) ** 2 * np.cos(np.pi / 3), rel=0.02)
    assert np.ptp(covered[:, 25:35].sum(axis=0)) == 0


def test_a_wider_lens_comes_nearer(daemon):
    """A square turned by 45 degrees has its near and far edges at d - h and d + h, where h is sin 45."""
    heights = preview(daemon, SQUARE, "fov=90&yaw=45&pitch=0")[..., 3].sum(axis=0) / 255
    near = 1 / 0.9
    assert heights.max() == pytest.approx(54, abs=2)
    assert heights[heights > 0][[1, -2]].min() == pytest.approx(54 * near / (near + 2 ** 0.5), abs=2.5)


def test_a_placed_orthographic_camera_shows_what_its_fov_would(daemon):
    camera = {"position": [0, 0, 2], "fov": 90, "projection": "orthographic"}
    picture = daemon.render(flat_view([wall(paint("Unlit"), -3)], camera=camera))
    assert (picture[..., 0] == 255).sum() == 20 * 20


@pytest.mark.parametrize("space", ["linear", "gamma"])
@pytest.mark.parametrize("steepness", [1, 8])
def test_a_height_map_becomes_its_slopes(daemon, steepness, space):
    x, y = np.meshgrid(np.arange(32), np.arange(32))
    texture = {"source": "h.png", "normal_map": steepness, "wrap": "clamp"}
    scene = flat_view([wall(paint("Lambert", _BumpMap=texture))], output={"buffer": "normal"},
                      settings={"color_space": space})
    picture = daemon.post("/v1/render", *multipart({"h.png": grey_png(5 * x + 2 * y)}, scene)).image()
    rise = 32 / 255 * 0.1 * steepness
    assert_color(picture[4:-4, 4:-4], unit([-5 * rise, 2 * rise, 1]) / 2 + 0.5)


def test_only_a_source_has_heights(daemon):
    reply = daemon.post("/v1/render", flat_view([], textures={"t": {"checker": True, "normal_map": 1}}))
    assert (reply.status, reply.json()["pointer"]) == (422, "/textures/t/normal_map")


@pytest.mark.parametrize("color", ["", "color=white"])
def test_a_bare_box_shows_three_tones_that_stand_out_from_white(daemon, color):
    corners = "".join(f"v {i & 1} {i >> 1 & 1} {i >> 2}\n" for i in range(8)).encode()
    picture = preview(daemon, corners + b"f 3 7 8 4\nf 5 6 8 7\nf 2 4 8 6\n", color)[..., 1].astype(int)
    top, front, side = picture[9, 30], picture[32, 20], picture[30, 48]
    assert 240 > top > front + 20 > side + 40 > 120

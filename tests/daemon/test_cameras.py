"""Calibrated cameras, poses, and many cameras in one request."""
import io
import zipfile

import numpy as np
import pytest
from dataset_tools import FLIP, lens_matrix, opencv_pose, refusal, render_arrays, unproject, world_rays
from PIL import Image
from pictures import direction_cube
from scenes import directional, paint, unit

LENS = {"fx": 70, "fy": 90, "cx": 12.25, "cy": 40.5}
POSE = opencv_pose([2, 3, 4], [0.5, 0, 0], up=[0.2, 1, 0])
SIZE = {"width": 70, "height": 50}
SKY = {"textures": direction_cube(), "settings": {"skybox": "sky"}}
GROUND = {"mesh": "plane", "scale": 100, "material": paint("Lambert")}


def calibrated(objects, lens=LENS, **sections):
    camera = {"intrinsics": lens, "pose": POSE.tolist(), "convention": "opencv"}
    return {"output": SIZE, "camera": camera, "objects": objects} | sections


def test_depth_is_where_each_pixels_ray_meets_the_ground(daemon):
    got = render_arrays(daemon, calibrated([GROUND]), "depth", "position", "camera_normal")
    rays = world_rays(lens_matrix(**LENS), POSE, 50, 70)
    depth = -POSE[1, 3] / rays[..., 1]
    near = (depth > 0) & (depth < 30)
    assert near.mean() > 0.8
    np.testing.assert_allclose(got["depth"][near], depth[near], rtol=1e-4)
    np.testing.assert_allclose(got["position"][near], (POSE[:3, 3] + rays * depth[..., None])[near], atol=2e-3)
    assert np.allclose(got["camera_normal"][near], POSE[1, :3], atol=1e-5)
    assert (got["intrinsics"] == lens_matrix(**LENS)).all() and np.allclose(got["pose"], POSE, atol=1e-6)


def test_both_conventions_and_both_spellings_give_one_view(daemon):
    scene = calibrated([GROUND, {"mesh": "cube"}])
    opencv = render_arrays(daemon, scene, "depth", "camera_normal")
    scene["camera"] = {"intrinsics": LENS, "pose": (POSE @ FLIP).ravel().tolist()}
    opengl = render_arrays(daemon, scene, "depth", "camera_normal")
    assert (opengl["depth"] == opencv["depth"]).all()
    assert (opengl["camera_normal"] == opencv["camera_normal"] * [1, -1, -1]).all()
    assert np.allclose(opengl["pose"], POSE @ FLIP, atol=1e-6)


BALLS = [{"mesh": "sphere", "position": [x, 0.5, z]} for x in (-1, 0.5, 2) for z in (-1, 1)]


@pytest.mark.parametrize("sections", [
    {"lights": [directional([-1, -2, 1], shadows="hard")]},
    {"objects": []} | SKY,
    {"post": [{"effect": "fog", "end": 1, "density": 0.8}]},
    {"objects": [{"mesh": "torus", "scale": 4, "material": paint("Standard", _Roughness=0.2)}]},
], ids=["shadows", "skybox", "fog", "highlights"])
def test_an_off_centre_view_is_a_window_of_a_wider_one(daemon, sections):
    """The window leaves the axis out, so whatever assumes a centred view goes wrong in it."""
    lens = {"fx": 100, "fy": 100, "cx": 79.5, "cy": 59.5}
    scene = calibrated([GROUND, *BALLS], lens, output={"width": 160, "height": 120}) | sections
    whole = daemon.render(scene)
    scene["camera"]["intrinsics"] = lens | {"cx": 79.5 - 90, "cy": 59.5 - 20}
    window = daemon.render(scene | {"output": {"width": 50, "height": 80}})
    wanted = whole[20:100, 90:140]
    assert np.ptp(wanted[..., :3], axis=(0, 1)).max() > 20
    assert (np.abs(window - wanted) > 2).mean() < 0.002


def test_the_sky_follows_pixels_that_are_not_square(daemon):
    scene = calibrated([], {"fx": 30, "fy": 30, "cx": 20, "cy": 30}, **SKY)
    square = daemon.render(scene)
    scene["camera"]["intrinsics"] = {"fx": 60, "fy": 30, "cx": 40, "cy": 30}
    stretched = daemon.render(scene | {"output": {"width": 140, "height": 50}})
    assert np.abs(stretched[:, ::2] - square).max() <= 1


def test_a_line_is_as_wide_whatever_the_pixels_shape(daemon):
    (daemon.library / "upright.obj").write_text("v 0 -9 0\nv 0 9 0\nl 1 2\n")
    camera = {"position": [0, 0, 5], "intrinsics": {"fx": 400, "fy": 50, "cx": 10.5, "cy": 5}}
    picture = daemon.render({"output": {"width": 40, "height": 20, "samples": 8, "background": "transparent"},
                             "camera": camera, "objects": [{"model": "upright.obj"}]})
    assert abs(picture[10, :, 3].sum() / 255 - 1.5) < 0.15 and picture[10, 10, 3] == picture[10, 11, 3]


@pytest.mark.parametrize("camera", [{}, {"intrinsics": LENS},
                                    {"intrinsics": LENS | {"cx": -40}, "orbit": {"zoom": 0.8}}])
def test_a_framed_camera_is_reported_and_centres_its_subject(daemon, camera):
    got = render_arrays(daemon, {"output": {"width": 200, "height": 160}, "camera": camera,
                                 "objects": [{"mesh": "cube", "position": [5, 0, 0]}]}, "depth")
    seen = got["depth"] > 0
    points = unproject(got["depth"], got["intrinsics"], got["pose"] @ FLIP)[seen] - [5, 0, 0]
    np.testing.assert_allclose(np.abs(points).max(axis=1), 0.5, atol=1e-3)
    rows, columns = np.nonzero(seen)
    assert abs(rows.min() + rows.max() - 159) <= 6 and abs(columns.min() + columns.max() - 199) <= 6
    fill = max(np.ptp(rows) / 160, np.ptp(columns) / 200)
    assert abs(fill - 0.9 * camera.get("orbit", {}).get("zoom", 1)) < 0.04


def test_an_orthographic_cameras_focal_lengths_are_pixels_for_each_unit(daemon):
    got = render_arrays(daemon, {"output": SIZE, "camera": {"position": [0, 0, 3], "ortho_size": 2.5}, "objects": []},
                        "depth")
    assert np.allclose(got["intrinsics"], lens_matrix(10, 10, 34.5, 24.5))


def test_explain_gives_a_camera_that_repeats_the_view(daemon):
    scene = calibrated(BALLS)
    assert np.abs(daemon.render(scene | {"camera": daemon.explain(scene)["camera"]}) - daemon.render(scene)).max() == 0


CAMERAS = [{"position": [0, 2, 6]}, {"orbit": {"yaw": 100}}, calibrated([])["camera"],
           {"position": [0, 2, 6], "replacement": {"shader": "Unlit"}}]
LIT = {"output": SIZE, "objects": [GROUND | {"scale": 0.6}, *BALLS],
       "lights": [directional([1, -2, 0], shadows="soft")]}


def test_each_of_many_cameras_gives_what_it_gives_alone(daemon):
    together = render_arrays(daemon, LIT | {"cameras": CAMERAS}, "color", "depth", "id")
    for frame, camera in enumerate(CAMERAS):
        alone = render_arrays(daemon, LIT | {"camera": camera}, "color", "depth", "id")
        assert all((together[name][frame] == alone[name]).all() for name in alone), frame


def test_many_cameras_make_a_sheet_or_a_zip_of_pictures(daemon):
    alone = [daemon.render(LIT | {"camera": camera}) for camera in CAMERAS]
    sheet = daemon.render(LIT | {"cameras": CAMERAS})
    assert (sheet == np.vstack([np.hstack(alone[:2]), np.hstack(alone[2:])])).all()
    zipped = SIZE | {"frames": {"count": 4, "layout": "zip"}}
    reply = daemon.post("/v1/render", LIT | {"cameras": CAMERAS, "output": zipped})
    assert reply.headers["Content-Type"] == "application/zip"
    with zipfile.ZipFile(io.BytesIO(reply.body)) as archive:
        assert archive.namelist() == ["000.png", "001.png", "002.png", "003.png"]
        for name, picture in zip(archive.namelist(), alone):
            assert (np.asarray(Image.open(archive.open(name)).convert("RGBA")) == picture).all()


def test_a_turntable_takes_a_posed_camera_round_the_subject(daemon):
    scene = {"output": SIZE | {"frames": {"count": 4}}, "objects": [{"mesh": "cube", "position": [1, 0, 0]}],
             "camera": {"pose": opencv_pose([1, 0, 7], [1, 0, 0]).tolist(), "convention": "opencv"}}
    poses = render_arrays(daemon, scene, "depth")["pose"]
    assert np.allclose(poses[:, :3, 3], [[1, 0, 7], [8, 0, 0], [1, 0, -7], [-6, 0, 0]], atol=1e-5)
    assert np.allclose(poses[:, :3, 2], unit([1, 0, 0] - poses[:, :3, 3]), atol=1e-5)


def test_a_pose_that_was_rounded_is_taken(daemon):
    scene = calibrated([])
    scene["camera"]["pose"] = POSE.round(3).tolist()
    assert np.allclose(render_arrays(daemon, scene, "depth")["pose"], POSE, atol=2e-3)


@pytest.mark.parametrize("sections, pointer, words", [
    ({"camera": {"pose": POSE.T.tolist()}}, "/camera/pose", "transpose"),
    ({"camera": {"pose": np.diag([1, 1, -1, 1]).tolist()}}, "/camera/pose", "mirror"),
    ({"camera": {"pose": np.diag([2, 2, 2, 1]).tolist()}}, "/camera/pose", "scales"),
    ({"camera": {"pose": POSE[:3].tolist()}}, "/camera/pose", "16 numbers"),
    ({"camera": {"pose": POSE.tolist(), "position": [0, 0, 1]}}, "/camera/pose", "position"),
    ({"camera": {"intrinsics": LENS, "fov": 40}}, "/camera/intrinsics", "fov"),
    ({"camera": {"intrinsics": LENS, "ortho_size": 1}}, "/camera/intrinsics", "ortho_size"),
    ({"camera": {"intrinsics": {"fx": 1, "fy": 1, "cx": 0}}}, "/camera/intrinsics", "cy"),
    ({"camera": {"intrinsics": LENS | {"fx": 0}}}, "/camera/intrinsics/fx", "0.001"),
    ({"cameras": []}, "/cameras", "one camera or more"),
    ({"cameras": [{}], "camera": {}}, "/cameras", "camera"),
    ({"cameras": [{}, {"fow": 1}]}, "/cameras/1/fow", "fov"),
    ({"cameras": [{}] * 361, "output": {"width": 1, "height": 1}}, "/cameras", "max_frames"),
    ({"cameras": [{}], "output": {"frames": {"count": 2}}}, "/output/frames/count", "cameras"),
    ({"cameras": [{}], "output": {"frames": {"count": 1, "turntable": 90}}}, "/output/frames/turntable", "cameras"),
])
def test_a_camera_that_makes_no_sense_is_refused(daemon, sections, pointer, words):
    at, detail = refusal(daemon, {"objects": []} | sections)
    assert at == pointer and words in detail

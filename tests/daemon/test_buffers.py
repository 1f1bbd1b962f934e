"""The arrays of an .npz, labels, matrices and depth in fixed steps."""
import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
from dataset_tools import EVERY_BUFFER, arrays_of, refusal, render_arrays
from harness import BINARY, Daemon
from model_files import obj
from PIL import Image
from pictures import texture, wall_uvs
from scenes import SIDE, flat_view, paint, pixel_centres, unit, wall

UNLIT = paint("Unlit")
CROWD = {"output": {"width": 301, "height": 257}, "settings": {"shadow_floor": True},
         "objects": [{"mesh": mesh, "position": [i - 1, 0, 0], "label": 40000 + i}
                     for i, mesh in enumerate(["torus", "sphere", "cube"])]}


def crowd(**output):
    return CROWD | {"output": CROWD["output"] | output}


def test_every_array_of_a_tilted_quad(daemon):
    tilt = [[1, 0, 0, 0.5], [0, 2, 0, 0], [0, 1, 1, 1], [0, 0, 0, 1]]
    scene = flat_view([{"children": []}, {"mesh": "quad", "matrix": tilt, "label": 65535, "material": UNLIT}])
    got = render_arrays(daemon, scene, *EVERY_BUFFER)
    assert {name: (array.dtype.name, array.shape[2:]) for name, array in got.items()} == {
        "color": ("uint8", (4,)), "depth": ("float32", ()), "normal": ("float32", (3,)),
        "camera_normal": ("float32", (3,)), "position": ("float32", (3,)), "uv": ("float32", (2,)),
        "id": ("uint32", ()), "part": ("uint32", ()), "label": ("uint16", ()),
        "intrinsics": ("float32", ()), "pose": ("float32", ())}
    x, y, _ = np.moveaxis(pixel_centres(), -1, 0)
    wanted = {"depth": 4 - y / 2, "normal": unit([0, -1, 2]), "camera_normal": unit([0, -1, 2]), "id": 2, "part": 0,
              "position": np.stack([x, y, 1 + y / 2], -1), "uv": np.stack([x, 0.5 - y / 2], -1), "label": 65535}
    for name, value in wanted.items():
        covered = (x > 0).reshape(x.shape + (1,) * (got[name].ndim - 2))
        np.testing.assert_allclose(got[name], np.where(covered, value, 0), atol=1e-5, err_msg=name)


def test_an_array_is_the_same_alone_and_as_a_picture(daemon):
    together = render_arrays(daemon, CROWD, *EVERY_BUFFER)
    for name in EVERY_BUFFER:
        alone = render_arrays(daemon, CROWD, name)
        assert set(alone) == {name, "intrinsics", "pose"} and (alone[name] == together[name]).all(), name
    assert (together["color"] == daemon.render(CROWD)).all()
    assert (together["id"] == daemon.render(crowd(buffer="id"))[..., 0]).all()
    normals = daemon.render(crowd(buffer="normal"))[together["id"] > 0, :3]
    assert np.abs(normals - (together["normal"][together["id"] > 0] + 1) * 127.5).max() <= 0.501


def test_the_shadow_floor_is_only_in_the_colour(daemon):
    got = render_arrays(daemon, crowd(background="transparent"), "color", "id", "depth")
    assert set(np.unique(got["id"])) == {0, 1, 2, 3} and ((got["depth"] > 0) == (got["id"] > 0)).all()
    assert ((got["color"][..., 3] > 20) & (got["id"] == 0)).sum() > 1000


@pytest.mark.parametrize("flags, level", [(("--threads", 1), "baseline"), (("--threads", 3), "avx2")])
def test_arrays_are_the_same_on_any_machine(daemon, flags, level):
    with Daemon(*flags, env={"RASTERD_SIMD": level}) as other:
        theirs = render_arrays(other, CROWD, *EVERY_BUFFER)
    assert all((array == theirs[name]).all() for name, array in render_arrays(daemon, CROWD, *EVERY_BUFFER).items())


def test_what_a_cutout_drops_shows_what_is_behind_it(daemon):
    half = paint("Unlit", mode="cutout", _MainTex=texture(np.array([[[1, 1, 1, 0], [1, 1, 1, 1]]])))
    got = render_arrays(daemon, flat_view([wall(half, 1, label=5), wall(UNLIT, label=6)]), "label", "depth", "uv")
    right = pixel_centres()[..., 0] > 0
    assert (got["label"] == np.where(right, 5, 6)).all() and np.allclose(got["depth"], np.where(right, 4, 5))
    np.testing.assert_allclose(got["uv"], np.stack(wall_uvs(), -1), atol=1e-5)


def test_normals_follow_a_normal_map(daemon):
    bent = unit([0.6, 0, 0.8])
    scene = flat_view([wall(paint("Lambert", _BumpMap=texture(np.array([[(bent + 1) / 2]]))))])
    assert np.allclose(render_arrays(daemon, scene, "camera_normal")["camera_normal"], bent, atol=0.01)


def test_descendants_inherit_a_label_and_a_matrix(daemon):
    def tile(x, **keys):
        return {"mesh": "quad", "position": [x, 0, 0], "material": UNLIT} | keys

    family = tile(0, children=[tile(1), tile(2, label=0), tile(3, label=9)])
    shrunk = {"label": 4, "matrix": [0.5, 0, 0, -0.75, 0, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "children": [family]}
    scene = flat_view([shrunk])
    assert (render_arrays(daemon, scene, "label")["label"] == np.repeat([4, 4, 0, 9], SIDE // 4)).all()
    assert [entry.get("label", 0) for entry in daemon.explain(scene)["objects"]] == [4, 4, 4, 0, 9]


@pytest.mark.parametrize("sections, frames", [({"cameras": [{}]}, 1), ({"output": {"frames": {"count": 3}}}, 3)])
def test_frames_are_a_first_axis_even_if_there_is_one(daemon, sections, frames):
    output = {"width": 6, "height": 5} | sections.get("output", {})
    got = render_arrays(daemon, {"objects": [{"mesh": "cube"}]} | sections | {"output": output}, "uv", "label")
    assert {name: array.shape for name, array in got.items()} == {
        "uv": (frames, 5, 6, 2), "label": (frames, 5, 6), "intrinsics": (frames, 3, 3), "pose": (frames, 4, 4)}


@pytest.mark.parametrize("frames", [{}, {"frames": {"count": 3}}])
def test_small_compression_is_smaller_and_holds_the_same(daemon, frames):
    fast, small = (daemon.post("/v1/render", crowd(buffers=EVERY_BUFFER, compression=how, **frames))
                   for how in ("fast", "small"))
    assert fast.headers["Content-Type"] == "application/x-npz" and len(small.body) < len(fast.body) / 2
    for reply, method in (fast, zipfile.ZIP_STORED), (small, zipfile.ZIP_DEFLATED):
        archive = zipfile.ZipFile(io.BytesIO(reply.body))
        assert archive.testzip() is None and {entry.compress_type for entry in archive.infolist()} == {method}
    assert all((array == arrays_of(small)[name]).all() for name, array in arrays_of(fast).items())


def test_a_job_and_a_preview_give_arrays(daemon):
    scene = flat_view([wall(UNLIT, 2)], output={"buffers": ["depth"]})
    job = daemon.post("/v1/jobs", scene).headers["Location"]
    assert daemon.request("GET", job + "?wait=60").json()["status"] == "done"
    assert np.allclose(arrays_of(daemon.request("GET", job + "/result"))["depth"], 3)
    got = arrays_of(daemon.post("/v1/preview?name=a.obj&width=8&height=9&buffers=depth,id&frames=2", obj()))
    assert got["depth"].shape == (2, 9, 8) and got["id"].max() == 1
    assert 'the option "buffers"' in daemon.post("/v1/preview?name=a.obj&buffers=id,dept", obj()).json()["detail"]


def test_the_command_line_takes_the_format_from_the_extension(tmp_path):
    def render(*arguments):
        return subprocess.run([BINARY, "render", *arguments], cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "a.obj").write_bytes(obj())
    (tmp_path / "one.json").write_text(json.dumps(flat_view([wall(UNLIT)], output={"buffer": "depth"})))
    (tmp_path / "two.json").write_text(json.dumps(flat_view([], output={"buffers": ["id", "uv"]})))
    for arguments, names in ((["one.json"], {"depth"}), (["two.json"], {"id", "uv"}), (["a.obj"], {"color"}),
                             (["a.obj", "--buffers", "normal,part"], {"normal", "part"})):
        assert render(*arguments, "-o", "out.NPZ").returncode == 0
        assert set(np.load(tmp_path / "out.NPZ")) == names | {"intrinsics", "pose"}
    assert "npz" in render("two.json", "-o", "wrong.png").stderr and not (tmp_path / "wrong.png").exists()


def test_depth_in_fixed_steps_is_zero_past_its_range(daemon):
    halves = [wall(UNLIT, position=[-1, 0, 3.7654]), wall(UNLIT, position=[1, 0, -2])]
    near, far = (daemon.post("/v1/render", flat_view(halves, output={"buffer": "depth", "depth_scale": step}))
                 for step in (0.001, 0.0001))
    assert list(np.asarray(Image.open(io.BytesIO(near.body)))[0, [0, -1]]) == [1235, 7000] and not near.warnings()
    assert near.headers["Rasterd-Depth-Scale"] == "0.001"
    assert list(np.asarray(Image.open(io.BytesIO(far.body)))[0, [0, -1]]) == [12346, 0]
    assert f"{SIDE * SIDE // 2} pixels" in far.warnings()[0]
    assert "no effect" in daemon.post("/v1/render", flat_view([], output={"depth_scale": 1})).warnings()[0]


@pytest.mark.parametrize("sections, pointer, words", [
    ({"output": {"buffers": []}}, "/output/buffers", "list"),
    ({"output": {"buffers": "depth"}}, "/output/buffers", "list"),
    ({"output": {"buffers": ["depth", "normals"]}}, "/output/buffers/1", '"normal"'),
    ({"output": {"buffers": ["id"], "buffer": "id"}}, "/output/buffers", '"buffer"'),
    ({"output": {"buffers": ["id"], "format": "rgba"}}, "/output/buffers", "npz"),
    ({"output": {"depth_scale": 0}}, "/output/depth_scale", "must be"),
    ({"objects": [{"mesh": "cube", "label": 65536}]}, "/objects/0/label", "65535"),
    ({"objects": [{"mesh": "cube", "matrix": np.eye(4).tolist(), "scale": 2}]}, "/objects/0/matrix", "scale"),
    ({"objects": [{"mesh": "cube", "matrix": [1] * 16}]}, "/objects/0/matrix", "0, 0, 0, 1"),
])
def test_what_makes_no_sense_is_refused(daemon, sections, pointer, words):
    at, detail = refusal(daemon, {"objects": []} | sections)
    assert at == pointer and words in detail

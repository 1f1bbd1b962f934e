"""One scene gives one picture: on any instruction set and thread count, fused or not, and on each path."""
import contextlib
import json

import numpy as np
import pytest
from harness import ROOT, Daemon
from scenes import busy_scene

EXAMPLES = sorted((ROOT / "clients/examples").glob("*.json"))


@pytest.fixture(scope="module")
def machines():
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(Daemon("--threads", threads, "--library", EXAMPLES[0].parent,
                                       env={"RASTERD_SIMD": simd}))
            for simd, threads in (("baseline", 3), ("avx2", 1), ("avx512", 7))
        ]


def assert_same_everywhere(machines, scene):
    scene["output"]["format"] = "rgba"
    first, *others = (machine.post("/v1/render", scene) for machine in machines)
    assert first.status == 200 and len(set(first.body)) > 2
    assert all(other.body == first.body for other in others)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"pixel_light_count": 1},
        {"fuse_passes": False},
        {"rendering_path": "deferred"},
        {"rendering_path": "prepass"},
        {"rendering_path": "vertex_lit"},
    ],
    ids=str,
)
def test_random_scenes_are_the_same_everywhere(machines, seed, settings):
    assert_same_everywhere(machines, busy_scene(seed, **settings))


def test_large_tiles_are_the_same_everywhere(machines):
    scene = busy_scene(1)
    scene["output"] |= {"width": 1301, "height": 811}
    assert_same_everywhere(machines, scene)


@pytest.mark.parametrize("path", EXAMPLES, ids=[path.stem for path in EXAMPLES])
def test_examples_are_the_same_everywhere(machines, path):
    scene = json.loads(path.read_text())
    scene["output"] = scene.get("output", {}) | {"width": 131, "height": 98}
    assert_same_everywhere(machines, scene)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "settings", [{"fuse_passes": False}, {"rendering_path": "deferred"}, {"rendering_path": "prepass"}], ids=str
)
def test_other_routes_give_the_fused_picture(daemon, seed, settings):
    difference = np.abs(daemon.render(busy_scene(seed)) - daemon.render(busy_scene(seed, **settings))).max(-1)
    # Where two surfaces cross, a sample may have the same depth in both, and literal passes light it twice.
    assert (difference > 1).sum() <= 1


@pytest.mark.parametrize("width, height", [(1, 37), (97, 61), (333, 201)])
def test_occlusion_contact_and_wireframes_are_the_same_everywhere(machines, width, height):
    scene = busy_scene(2, occlusion=True, shadow_floor=True)
    scene["objects"] = [{"wireframe": True, "children": scene["objects"]}]
    scene["output"] |= {"width": width, "height": height}
    assert_same_everywhere(machines, scene)

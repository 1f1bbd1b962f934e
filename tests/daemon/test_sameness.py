"""One scene gives one picture: on any instruction set and thread count, fused or not, and on each path."""
import contextlib
import json

import numpy as np
import pytest
from harness import ROOT, Daemon
from scenes import paint

EXAMPLES = sorted((ROOT / "clients/examples").glob("*.json"))


def busy_scene(seed, **settings):
    """Overlapping solids of every mode, under every kind of light. The camera stands among them."""
    random = np.random.default_rng(seed)

    def numbers(low, high, count=3):
        return random.uniform(low, high, count).round(3).tolist()

    def solid():
        material = paint(
            str(random.choice(["Lambert", "HalfLambert", "Phong", "BlinnPhong", "Standard", "Unlit"])),
            mode=str(random.choice(["opaque"] * 3 + ["cutout", "transparent", "additive"])),
            state={"cull": str(random.choice(["Back", "Back", "Off"]))},
            _Color=numbers(0.6, 1, 4),
            _MainTex=str(random.choice(["white", "spots"])),
        )
        return {
            "mesh": str(random.choice(["cube", "sphere", "torus", "cone", "quad"])),
            "material": material,
            "position": numbers(-2, 2),
            "rotation": numbers(0, 360),
            "scale": numbers(0.5, 1.8),
        }

    def light(kind):
        return {
            "type": kind,
            "direction": [*numbers(-0.5, 0.5, 1), -1, *numbers(-1, 0, 1)],
            "position": numbers(0, 3),
            "range": 9,
            "spot_angle": 80,
            "color": numbers(0.2, 0.8),
            "shadow_resolution": 128,
            "shadows": str(random.choice(["none", "hard", "soft"])),
        }

    spots = {"width": 8, "height": 8, "pixels": [numbers(0.2, 1, 4) for _ in range(64)]}
    return {
        "output": {
            "width": 157,
            "height": 101,
            "samples": [1, 4, 8][seed % 3],
            "background": ["#234", "transparent"][seed % 2],
        },
        "settings": {"ambient": "#333", "pixel_light_count": 9} | settings,
        "camera": {"position": [0.5, 1, 3.2], "near": 0.3},
        "textures": {"spots": spots},
        "objects": [{"mesh": "plane", "position": [0, -2, 0], "scale": 30}] + [solid() for _ in range(25)],
        "lights": [light(kind) for kind in ("directional", "directional", "point", "point", "spot", "point")],
    }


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

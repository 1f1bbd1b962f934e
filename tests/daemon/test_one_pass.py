"""The data buffers that are drawn in the colour's pass are those that a pass of their own would give."""
import json

import numpy as np
import pytest
from dataset_tools import EVERY_BUFFER, render_arrays
from harness import ROOT, Daemon
from pictures import texture
from scenes import SIDE, busy_scene, flat_view, paint, wall
from sources import cg, giving, shader

EXAMPLES = sorted((ROOT / "clients/examples").glob("*.json"))
DATA = EVERY_BUFFER[1:]
OVERLAY = {"Queue": "Overlay"}
WRITES_DEPTH = cg("""float4 frag(v2f_img i, out float depth : SV_Depth) : SV_Target {
    depth = 0.9 + 0.09 * i.uv.x; return 1; }""")
SHADERS = {"Striped": shader(giving("stripe(i.uv)", "float4 stripe(float2 p) { clip(sin(p.x * 30)); return 1; }")),
           "Deep": shader(WRITES_DEPTH),
           "Faded": shader("ZWrite On ColorMask 0" + giving("0"),
                           "ZWrite Off Blend SrcAlpha OneMinusSrcAlpha" + giving("float4(1, 1, 1, i.uv.x - 0.3)"),
                           before='Tags { "Queue" = "Transparent" }'),
           "Masked": shader("AlphaToMask On" + giving("float4(1, 1, 1, i.uv.y)"))}
STATES = [{"zwrite": False}, {"ztest": "Always"}, {"ztest": "Less"}, {"color_mask": "0"}, {"color_mask": "G"},
          {"color_mask": "A"}, {"stencil": {"ref": 1, "pass": "Replace"}}, {"stencil": {"ref": 1, "comp": "NotEqual"}},
          {"blend": "One One"}, {"offset": [-1, -1]}]


def assert_one_pass_is_two(daemon, scene):
    together, apart = render_arrays(daemon, scene, *EVERY_BUFFER), render_arrays(daemon, scene, *DATA)
    assert (together["color"] == render_arrays(daemon, scene, "color")["color"]).all()
    differ = np.zeros(apart["id"].shape, bool)
    for name in DATA:
        differ |= (together[name] != apart[name]).reshape(*differ.shape, -1).any(-1)
    # With more samples a depth plane has another origin, so where two surfaces cross, rounding may pick either.
    assert differ.sum() <= (0 if scene["output"]["samples"] == 1 else 2)
    return together


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("path", ["forward", "deferred", "prepass"])
def test_random_scenes(daemon, seed, path):
    scene, random = busy_scene(seed, rendering_path=path), np.random.default_rng(seed)
    scene["shaders"] = {name: {"code": code} for name, code in SHADERS.items()}
    for solid in scene["objects"][1:1 + 2 * seed]:
        if random.random() < 0.6:
            solid["material"]["state"] |= STATES[random.integers(len(STATES))]
        else:
            solid["material"] = paint(str(random.choice([*SHADERS, "Glass"])))
    assert len(np.unique(assert_one_pass_is_two(daemon, scene)["id"])) > 5


@pytest.mark.parametrize("samples", [1, 4])
def test_more_draws_than_a_tile_holds_pending(daemon, samples):
    cells = [wall(paint("Unlit"), z=i % 7 / 10, scale=0.2) for i in range(100)]
    for i, cell in enumerate(cells):
        cell["position"][:2] = i % 10 / 5 - 0.9, 0.9 - i // 10 / 5
    ids = assert_one_pass_is_two(daemon, flat_view(cells, output={"samples": samples}))["id"]
    assert (ids == np.arange(1, 101).reshape(10, 10).repeat(SIDE // 10, 0).repeat(SIDE // 10, 1)).all()


@pytest.fixture(scope="module")
def gallery():
    with Daemon("--library", EXAMPLES[0].parent) as running:
        yield running


@pytest.mark.parametrize("path", EXAMPLES, ids=[path.stem for path in EXAMPLES])
def test_examples(gallery, path):
    scene = json.loads(path.read_text())
    samples = [1, 4][EXAMPLES.index(path) % 2]
    assert_one_pass_is_two(gallery, scene | {"output": {"width": 131, "height": 98, "samples": samples}})


def pane(z, *alphas, **keys):
    """In strips from the left."""
    return wall(paint("Unlit", mode="transparent", _MainTex=texture([[(1, 1, 1, a) for a in alphas]]), **keys), z)


@pytest.mark.parametrize("buffers", [["id"], ["id", "color"]])
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("panes, ids", [
    ([pane(1, .5, .5, 0, 0), pane(2, .5, 0, .5, 0)], [3, 2, 3, 1]),
    ([pane(0, .5, .5, 0, 0), pane(0, .5, 0, .5, 0)], [3, 2, 3, 1]),  # decals: the last wins
    ([pane(2, .5, .5, 0, 0), pane(1, .5, 0, .5, 0, tags=OVERLAY)], [2, 2, 3, 1]),
    ([pane(2, .5, .5, 0, 0), pane(1, .5, 0, .5, 0, tags=OVERLAY, state={"ztest": "Always"})], [3, 2, 3, 1]),
    ([pane(-1, .5, .5, 0, 0), pane(1, .5, 0, 0, 0)], [3, 1, 1, 1]),
])
def test_the_nearest_layer_that_shows_owns_a_pixel(daemon, buffers, samples, panes, ids):
    got = render_arrays(daemon, flat_view([wall(paint("Unlit")), *panes], output={"samples": samples}), *buffers)
    assert (got["id"] == np.repeat(ids, SIDE // 4)).all()

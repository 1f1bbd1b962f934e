"""Queues and render state: blending, masks, depth and stencil."""
import operator

import numpy as np
import pytest
from scenes import SIDE, assert_color, flat_view, paint, wall

SOURCE, STORED = np.array([0.8, 0.3, 0.1, 0.6]), np.array([0.2, 0.5, 0.7, 0.7])
FACTORS = {
    "Zero": 0,
    "One": 1,
    "DstColor": STORED,
    "SrcColor": SOURCE,
    "OneMinusDstColor": 1 - STORED,
    "SrcAlpha": SOURCE[3],
    "OneMinusSrcColor": 1 - SOURCE,
    "DstAlpha": STORED[3],
    "OneMinusDstAlpha": 1 - STORED[3],
    "SrcAlphaSaturate": np.array([1 - STORED[3]] * 3 + [1]),
    "OneMinusSrcAlpha": 1 - SOURCE[3],
}
COMPARISONS = {
    "Less": operator.lt,
    "LEqual": operator.le,
    "Equal": operator.eq,
    "GEqual": operator.ge,
    "Greater": operator.gt,
    "NotEqual": operator.ne,
    "Always": lambda *_: True,
    "Never": lambda *_: False,
}


def unlit(color, **state):
    return {"program": "Unlit", "properties": {"_Color": list(color)}} | state


def layers(daemon, *passes, depths=(), samples=4):
    """A pixel after each pass has drawn a wall, in order."""
    shaders = {f"s{i}": {"passes": [one]} for i, one in enumerate(passes)}
    walls = [
        wall({"shader": name, "render_queue": 2000 + i}, depths[i] if depths else 0) for i, name in enumerate(shaders)
    ]
    image = daemon.render(flat_view(walls, shaders=shaders, output={"samples": samples}))
    assert (image == image[0, 0]).all()
    return image[0, 0]


def assert_blends_to(daemon, expected, **state):
    assert_color(layers(daemon, unlit(STORED), unlit(SOURCE, **state)), expected[:3])
    show_alpha = unlit([1, 1, 1], blend="DstAlpha Zero")
    assert_color(layers(daemon, unlit(STORED), unlit(SOURCE, **state), show_alpha), [expected[3]] * 3)


@pytest.mark.parametrize("name", FACTORS)
def test_blend_factors(daemon, name):
    assert_blends_to(daemon, SOURCE * FACTORS[name] + STORED * 0.4, blend=f"{name} OneMinusSrcAlpha")
    assert_blends_to(daemon, SOURCE * 0.6 + STORED * FACTORS[name], blend=f"SrcAlpha {name}")


@pytest.mark.parametrize(
    "op, expected",
    [
        ("Sub", SOURCE - STORED * 0.4),
        ("RevSub", STORED * 0.4 - SOURCE),
        ("Min", np.minimum(SOURCE, STORED)),
        ("Max", np.maximum(SOURCE, STORED)),
    ],
)
def test_blend_ops(daemon, op, expected):
    assert_blends_to(daemon, expected, blend="One OneMinusSrcAlpha", blend_op=op)


def test_alpha_has_its_own_factors(daemon):
    assert_blends_to(daemon, np.append((SOURCE * STORED)[:3], STORED[3]), blend="DstColor Zero, Zero One")


@pytest.mark.parametrize("mask", ["R", "GB", "RGB", "A", "0"])
def test_color_mask(daemon, mask):
    assert_blends_to(daemon, np.where([c in mask for c in "RGBA"], SOURCE, STORED), color_mask=mask)


def test_color_is_not_clamped_between_passes(daemon):
    pixel = layers(
        daemon, unlit([1, 1, 1]), unlit([1, 0.5, 0], blend="One One"), unlit([0.25] * 3, blend="DstColor Zero")
    )
    assert_color(pixel, [0.5, 0.375, 0.25])


@pytest.mark.parametrize("test", COMPARISONS)
def test_depth_comparisons(daemon, test):
    for z in (-1, 0, 1):
        pixel = layers(daemon, unlit([0, 0, 1]), unlit([1, 0, 0], ztest=test), depths=(0, z))
        assert pixel[0] == 255 * COMPARISONS[test](5 - z, 5), z


def test_zwrite_off_hides_nothing(daemon):
    assert_color(layers(daemon, unlit([1, 0, 0], zwrite=False), unlit([0, 1, 0]), depths=(1, 0)), [0, 1, 0])
    assert_color(layers(daemon, unlit([1, 0, 0], color_mask="0"), unlit([0, 1, 0]), depths=(1, 0)), [0, 0, 0])


def test_offset_moves_depth_by_units_and_by_slope(daemon):
    assert_color(layers(daemon, unlit([0, 0, 1]), unlit([1, 0, 0], offset=[0, 1])), [0, 0, 1])
    assert_color(layers(daemon, unlit([0, 0, 1]), unlit([1, 0, 0], ztest="Less", offset=[0, -1])), [1, 0, 0])
    # At 45°, one pixel of slope is 2 / SIDE in depth.
    for factor, expected in ((-1.1, [1, 0, 0]), (-0.9, [0, 0, 1])):
        tilted = {"rotation": [0, 45, 0], "scale": 4}
        front = wall(paint("Unlit", _Color="#00f"), **tilted)
        decal = wall(paint("Unlit", _Color="#f00", state={"offset": [factor, 0]}), -2 / SIDE, **tilted)
        assert_color(daemon.render(flat_view([front, decal])), expected)


def stencil_is(daemon, value, *passes, depths=()):
    probe = unlit([1, 1, 1], ztest="Always", stencil={"ref": value, "comp": "Equal"})
    return layers(daemon, *passes, probe, depths=(*depths, 0) if depths else ())[0] == 255


def stencil(**keys):
    return unlit([0, 0, 0], stencil=keys)


@pytest.mark.parametrize(
    "op, before, after",
    [
        ("Keep", 5, 5),
        ("Zero", 5, 0),
        ("Replace", 5, 9),
        ("IncrSat", 5, 6),
        ("IncrSat", 255, 255),
        ("DecrSat", 0, 0),
        ("DecrSat", 5, 4),
        ("Invert", 5, 250),
        ("IncrWrap", 255, 0),
        ("DecrWrap", 0, 255),
    ],
)
def test_stencil_ops(daemon, op, before, after):
    first = stencil(**{"ref": before, "pass": "Replace"})
    assert stencil_is(daemon, after, first, stencil(**{"ref": 9, "pass": op}))
    assert stencil_is(daemon, after, first, stencil(ref=9, comp="Never", fail=op))
    assert stencil_is(daemon, after, first, stencil(ref=9, zfail=op), depths=(1, 0))
    assert not stencil_is(daemon, after ^ 1, first, stencil(**{"ref": 9, "pass": op}))


@pytest.mark.parametrize("test", COMPARISONS)
def test_stencil_comparisons_use_the_read_mask(daemon, test):
    for reference in (0x14, 0x25, 0x36):
        probe = unlit([1, 1, 1], stencil={"ref": reference, "comp": test, "read_mask": 15})
        pixel = layers(daemon, stencil(**{"ref": 0x85, "pass": "Replace"}), probe)
        assert pixel[0] == 255 * COMPARISONS[test](reference & 15, 5)


def test_stencil_write_mask(daemon):
    assert stencil_is(
        daemon,
        0xA3,
        stencil(**{"ref": 0xAA, "pass": "Replace"}),
        stencil(**{"ref": 0x33, "pass": "Replace", "write_mask": 15}),
    )


def test_queues_then_distance_then_scene_order(daemon):
    names = [
        ("sky", 1000, 0),
        ("near", 2000, 1),
        ("tie1", 2000, 0),
        ("tie2", 2000, 0),
        ("edge", 2500, 2),
        ("far", 2501, -1),
        ("close", 2501, 1),
        ("top", 4000, -2),
    ]
    objects = [wall(paint("Unlit", render_queue=queue), z, name=name) for name, queue, z in names]
    scene = flat_view([objects[i] for i in (7, 2, 6, 4, 3, 1, 5, 0)])
    assert [draw["object"] for draw in daemon.explain(scene)["draws"]] == [name for name, *_ in names]
    scene["settings"]["queue_range"] = [2500, 3000]
    assert [draw["object"] for draw in daemon.explain(scene)["draws"]] == ["edge", "far", "close"]


def test_a_mesh_blends_in_the_order_of_its_triangles(daemon):
    colors = np.random.default_rng(3).uniform(0, 1, (200, 4)) * [1, 1, 1, 0.1]
    mesh = {
        "positions": [-3, -3, 0, 9, -3, 0, -3, 9, 0] * 200,
        "colors": np.repeat(colors, 3, 0).ravel().tolist(),
        "indices": list(range(600)),
    }
    expected = np.zeros(3)
    for color in colors:
        expected += (color[:3] - expected) * color[3]
    scene = flat_view([{"mesh": "m", "material": paint("Unlit", mode="transparent")}], meshes={"m": mesh})
    assert_color(daemon.render(scene), expected)


def test_a_cutout_keeps_alpha_equal_to_the_cutoff(daemon):
    steps = {"width": 4, "height": 1, "filter": "point", "pixels": [[1, 0, 0, a] for a in (0, 0.4, 0.9, 1)]}
    for cutoff, first in ((0.5, 20), (1, 30), (0, 0)):
        front = wall(paint("Unlit", mode="cutout", _MainTex="t", _Cutoff=cutoff), 1)
        image = daemon.render(
            flat_view([front, wall(paint("Unlit", _Color="#00f", render_queue=2600))], textures={"t": steps})
        )
        assert_color(image, np.where(np.arange(SIDE)[:, None] >= first, [1, 0, 0], [0, 0, 1]))

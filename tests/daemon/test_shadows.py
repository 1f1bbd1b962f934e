"""Shadows, against the projection of a card onto a wall."""
import numpy as np
import pytest
from scenes import directional, flat_view, paint, pixel_centres, wall

SIDE = 120
POINTS = pixel_centres(SIDE)
HEIGHT, HALF = 0.5, 0.15
LIGHTS = {
    "directional": directional([1, -0.4, -1]),
    "cascades": directional([1, -0.4, -1], shadow_cascades=4),
    "point": {"type": "point", "position": [-0.6, 0.2, 1.2], "range": 20},
    "spot": {
        "type": "spot",
        "position": [-0.6, 0.2, 1.2],
        "direction": [0.5, -0.2, -1],
        "range": 20,
        "spot_angle": 140,
    },
}
CARD = {"mesh": "quad", "position": [0, 0, HEIGHT], "scale": 2 * HALF, "material": paint("Lambert")}


def on_card(light):
    """Where the ray from each pixel to the light meets the card's plane."""
    toward = -np.array(light["direction"]) if light["type"] == "directional" else light["position"] - POINTS
    return (POINTS + toward * HEIGHT / toward[..., 2:])[..., :2]


def light_left(daemon, light, card=CARD, ground=None, scale=1, shadows="hard", **sections):
    """The share of the light that each pixel gets; NaN where the card hides the wall or the light is dim."""

    def render(kind):
        sized = {key: (np.array(light[key]) * scale).tolist() for key in ("position", "range") if key in light}
        group = {"scale": scale, "children": [wall(paint("Lambert")) | (ground or {}), card]}
        scene = flat_view(
            [group], [light | sized | {"shadows": kind}], output={"width": SIDE, "height": SIDE}, **sections
        )
        scene["camera"] = {"position": [0, 0, 5 * scale], "ortho_size": scale}
        return daemon.render(scene)[..., 0].astype(float)

    full = render("none")
    return np.where((full > 40) & (np.abs(POINTS).max(-1) > HALF), render(shadows) / np.maximum(full, 1), np.nan)


def assert_shadow(share, depth_inside, value=0, slack=0.025):
    inside, outside = share[depth_inside > slack], share[depth_inside < -slack]
    assert np.isfinite(inside).sum() > 30 and np.isfinite(outside).sum() > 3000
    assert np.nanmax(np.abs(inside - value)) < 0.02 and np.nanmin(outside) == 1


def depth_in_card(light):
    return HALF - np.abs(on_card(light)).max(-1)


@pytest.mark.parametrize("name", LIGHTS)
@pytest.mark.parametrize("shadows", ["hard", "soft"])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_a_shadow_falls_where_it_should_at_any_scale(daemon, name, shadows, scale):
    assert_shadow(light_left(daemon, LIGHTS[name], scale=scale, shadows=shadows), depth_in_card(LIGHTS[name]))


@pytest.mark.parametrize(
    "settings", [{"fuse_passes": False}, {"rendering_path": "deferred"}, {"rendering_path": "prepass"}], ids=str
)
def test_shadows_on_other_paths(daemon, settings):
    assert_shadow(light_left(daemon, LIGHTS["point"], settings=settings), depth_in_card(LIGHTS["point"]))


def test_strength(daemon):
    light = LIGHTS["directional"] | {"shadow_strength": 0.6}
    assert_shadow(light_left(daemon, light), depth_in_card(light), 0.4)


def test_a_cutout_casts_only_what_it_keeps(daemon):
    holed = CARD | {"material": paint("Lambert", mode="cutout", _MainTex="t")}
    half = {"width": 2, "height": 1, "filter": "point", "pixels": ["#ffffff00", "#ffffffff"]}
    light = LIGHTS["directional"]
    share = light_left(daemon, light, holed, textures={"t": half})
    assert_shadow(share, np.minimum(depth_in_card(light), on_card(light)[..., 0]))


@pytest.mark.parametrize(
    "card, ground",
    [
        ({"cast_shadows": False}, {}),
        ({}, {"receive_shadows": False}),
        ({"material": paint("Lambert", mode="transparent")}, {}),
        ({}, {"material": paint("Lambert", mode="transparent")}),
        ({"material": paint("Lambert", tags={"ForceNoShadowCasting": "True"})}, {}),
    ],
)
def test_what_turns_a_shadow_off(daemon, card, ground):
    assert np.nanmin(light_left(daemon, LIGHTS["directional"], CARD | card, ground)) == 1


def test_a_caster_out_of_view_still_casts(daemon):
    light = directional([3, 0, -1])
    share = light_left(daemon, light, CARD | {"position": [-2, 0, HEIGHT]})
    assert_shadow(share, HALF - np.abs(on_card(light) - [-2, 0]).max(-1))


def test_softness_widens_the_penumbra_and_keeps_the_area(daemon):
    light = directional([0.8, 0, -1], shadow_resolution=256)
    widths = []
    for softness in (1, 3, 8):
        share = light_left(daemon, light | {"shadow_softness": softness}, shadows="soft")
        widths.append(((share > 0.02) & (share < 0.98)).sum())
        assert np.nansum(1 - share) * (2 / SIDE) ** 2 == pytest.approx(4 * HALF**2, rel=0.08)
    assert 0 < widths[0] * 2 < widths[1] < widths[2] / 2


@pytest.mark.parametrize(
    "light",
    [
        directional([1, 0.3, -0.15]),
        directional([1, 0.3, -0.3], shadow_softness=12),
        {"type": "point", "position": [0.2, 0, 0.15], "range": 30},
        {"type": "point", "position": [0.2, 0, 0.3], "range": 30, "shadow_softness": 4},
    ],
    ids=str,
)
def test_grazing_light_leaves_no_acne(daemon, light):
    share = light_left(daemon, light | {"intensity": 3}, CARD | {"cast_shadows": False}, shadows="soft")
    assert np.nanmin(share) > 0.98


def test_the_largest_flat_caster_shadows_what_is_behind_it(daemon):
    """A roof, which the camera is under, with nothing else that casts."""
    roof = CARD | {"position": [-26, 0, 6], "scale": 40}
    share = light_left(daemon, directional([1, 0, -1]), roof, {"cast_shadows": False})
    assert_shadow(share, -POINTS[..., 0], slack=0.1)


def test_a_vast_ground_does_not_coarsen_the_shadow(daemon):
    light = LIGHTS["directional"]
    assert_shadow(light_left(daemon, light, ground={"scale": 2000}), depth_in_card(light))

"""Shadows follow moved vertices and dropped fragments.

The caster stands out of view, and a slanted light casts its shadow, undistorted, on the wall."""
import numpy as np
import pytest
from pictures import nearest, smoothstep, texture, wall_uvs
from scenes import assert_color, directional, flat_view, paint, wall

SUN = directional([0, -1, -1], shadows="hard")
HOLES = np.array([[1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 0], [0, 1, 0, 1]], dtype=float)[..., None]
U, V = wall_uvs()
INSIDE = (U > 0.25) & (U < 0.75) & (V > 0.25) & (V < 0.75)


def cast(daemon, material, floor=paint("Lambert"), time=1, output=None, **keys):
    """By default the shadow is the middle half of the wall."""
    caster = {"mesh": "quad", "position": [0, 3, 3], "material": material} | keys
    textures = {"holes": texture(np.repeat(HOLES, 4, axis=-1))}
    scene = flat_view([wall(floor), caster], [SUN], settings={"time": time}, textures=textures, output=output)
    return daemon.render(scene)


def shadow(daemon, material, **keys):
    return cast(daemon, material, **keys)[..., 0] < 90


def holes_at(u, v):
    return INSIDE & (nearest(HOLES, u, v)[..., 0] > 0)


@pytest.mark.parametrize("material, u, v", [
    (paint("Dissolve", _BurnMap="holes", _BurnAmount=0.5), 2 * U - 0.5, 2 * V - 0.5),
    (paint("Tree/Leaves", _MainTex="holes", _Sway=0), 2 * U - 0.5, 2 * V - 0.5),
    (paint("Grass", _MainTex="holes", _WaveAndDistance=[0, 0, 0, 0]), 2 * U - 0.5, 2 * V - 0.5),
    (paint("Scroll", mode="cutout", _MainTex="holes", _ScrollX=0.25), 2 * U - 0.25, 2 * V - 0.5),
    (paint("Flipbook", mode="cutout", _MainTex="holes", _HorizontalAmount=2, _VerticalAmount=2, _Speed=3),
     U + 0.25, V + 0.25),
], ids=lambda value: value["shader"] if isinstance(value, dict) else "")
def test_dropped_fragments_cast_nothing(daemon, material, u, v):
    assert (shadow(daemon, material) == holes_at(u, v)).all()


def test_a_river_casts_where_it_has_swung(daemon):
    material = paint("River", mode="opaque", _Magnitude=0.3, _Frequency=np.pi / 2, _InvWaveLength=0)
    assert (shadow(daemon, material) == np.roll(INSIDE, 6, axis=1)).all()


@pytest.mark.parametrize("material", [
    paint("Billboard", mode="opaque"),
    paint("Grass/Billboard", _WaveAndDistance=[0, 0, 0, 0]),
], ids=lambda material: material["shader"])
def test_a_billboard_casts_as_the_camera_sees_it(daemon, material):
    assert (shadow(daemon, material, rotation=[0, 90, 0]) == INSIDE).all()


def test_a_swaying_trunk_casts_a_leaning_shadow(daemon):
    material = paint("Tree/Bark", _Sway=0.4, _SwaySpeed=np.pi / 2, _RootHeight=2.5)
    from_middle = abs(U - 0.4 * (0.75 - V) - 0.5)
    image, rows = shadow(daemon, material), (V > 0.25) & (V < 0.75)
    assert image[rows & (from_middle < 0.245)].all() and not image[~rows | (from_middle > 0.255)].any()


@pytest.mark.parametrize("shader", ["Mirror", "Glass", "Water", "Billboard", "Halo", "Skybox", "ShadowCatcher"])
def test_these_cast_none(daemon, shader):
    assert not shadow(daemon, paint(shader)).any()


def test_toon_shadow_is_its_darkest_band(daemon):
    image = cast(daemon, paint("Lambert"), paint("Toon", _SpecularScale=0))
    assert_color(image, np.where(INSIDE, 0.3, 1)[..., None] * np.ones(3))


def test_shadow_catcher_shows_only_the_shadow(daemon):
    catcher = paint("ShadowCatcher", _Color=[1, 1, 1, 0.6], _ShadowColor="#00f", _Fade=0.8)
    image = cast(daemon, paint("Lambert"), catcher, output={"background": "transparent"})
    fade = smoothstep(0, 0.8, 1 - abs(2 * U - 1)) * smoothstep(0, 0.8, 1 - abs(2 * V - 1))
    assert_color(image[..., 3:], (0.6 * fade * INSIDE)[..., None])
    assert_color(image[INSIDE], (0, 0, 1))

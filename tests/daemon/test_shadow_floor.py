"""The floor that shows only a shadow."""
import numpy as np
import pytest
from scenes import assert_color, directional, paint

SUN = {"lights": [directional([1, -1, -0.5])]}


def on_floor(daemon, floor, *, scale=1, background="transparent", output=None, **sections):
    return daemon.render({
        "output": {"width": 96, "height": 96, "background": background} | (output or {}),
        "settings": {"shadow_floor": floor},
        "objects": [{"mesh": "capsule", "scale": scale, "material": paint("Lambert", _Emission="#222")}]} | sections)


@pytest.mark.parametrize("lights", [{}, SUN])
def test_it_changes_nothing_on_the_subject(daemon, lights):
    camera = {"position": [0, 1, 4]}
    plain, floored = (on_floor(daemon, floor, camera=camera, **lights) for floor in (False, True))
    subject = plain[..., 3] == 255
    assert subject.sum() > 300 and (plain[subject] == floored[subject]).all()
    assert (floored[~subject][:, 3] > 30).sum() > 30


@pytest.mark.parametrize("scale", [1, [0.1, 3, 0.1], [0.3, 1, 4], [5, 0.1, 5]])
@pytest.mark.parametrize("sections", [
    {}, SUN, {"camera": {"orbit": {"pitch": 80}}}, {"lights": [directional([-1, -0.2, 0.4])]},
    {"output": {"frames": {"count": 4, "columns": 1}}}])
def test_the_frame_holds_the_whole_shadow(daemon, scale, sections):
    alphas = on_floor(daemon, 1, scale=scale, **sections)[..., 3].reshape(-1, 96, 96)
    assert alphas[:, [0, -1]].max() == 0 and alphas[:, :, [0, -1]].max() == 0
    assert 0 < ((alphas > 0) & (alphas < 255)).sum()


@pytest.mark.parametrize("tonemap", ["none", "neutral", "aces"])
@pytest.mark.parametrize("grey", [1, 0.5])
def test_it_is_as_dark_on_any_background(daemon, grey, tonemap):
    clear, solid = (on_floor(daemon, 0.7, background=background, output={"tonemap": tonemap, "samples": 1})
                    for background in ("transparent", [grey] * 3))
    shadow = clear[..., 3] < 255
    assert clear[shadow][:, 3].max() > 150
    assert_color(solid[shadow][:, :3], grey * (1 - clear[shadow][:, 3:] / 255) * np.ones(3))


def from_above(daemon, *objects, opacity=True):
    """The alpha of a floor 4 units wide, under a sun so low that its own shadows fall to the left."""
    return daemon.render({
        "output": {"width": 200, "height": 200, "samples": 1, "background": "transparent"},
        "settings": {"shadow_floor": opacity}, "lights": [directional([-1, -0.3, 0], shadows="hard")],
        "camera": {"position": [0, 9, 0], "up": [0, 0, -1], "ortho_size": 2}, "objects": list(objects)})[..., 3] / 255


@pytest.mark.parametrize("opacity", [0.2, 0.5])
def test_beyond_the_contact_shadow_it_has_just_its_opacity(daemon, opacity):
    assert from_above(daemon, {"mesh": "cube"}, opacity=opacity)[90:110, 40:60] == pytest.approx(opacity, abs=0.003)


def test_the_contact_shadow_is_dark_at_the_foot_and_fades(daemon):
    beside = from_above(daemon, {"mesh": "cube"})[100, 125:]
    assert beside[0] > 0.35 and (np.diff(beside) <= 0).all() and beside[5] > 0
    assert not beside[round(0.12 * 3 ** 0.5 * 50):].any(), "it reaches 0.12 of the diagonal"


def test_the_contact_shadow_fades_with_height(daemon):
    def beside(height):
        post = {"mesh": "cube", "scale": [0.1, 2, 0.1], "position": [-1, 1, -1.5]}
        return from_above(daemon, post, {"mesh": "cube", "position": [0, 0.5 + height, 1]})[150, 125:]

    resting, low, high, far = (beside(height) for height in (0, 0.1, 0.5, 1.3))
    assert resting[0] > 1.2 * low[0] > 1.44 * high[0] > 0 and not far.any()
    assert resting[5] / resting[0] < high[5] / high[0]


def test_only_casters_leave_a_contact_shadow(daemon):
    assert not from_above(daemon, {"mesh": "cube", "cast_shadows": False})[:, 125:].any()


def test_every_frame_of_a_turntable_has_the_contact_shadow(daemon):
    frames = on_floor(daemon, True, output={"frames": {"count": 4, "columns": 1}})[..., 3].reshape(4, 96, 96)
    assert np.abs(frames.astype(int) - frames[0]).mean() < 0.2

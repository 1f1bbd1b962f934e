"""Each post effect against its formula, over a picture of random pixels."""
import numpy as np
import pytest
from pictures import bilinear, mix, nearest, pixel_grid, random_texels, texture, wall_uvs
from scenes import SIDE, assert_color, flat_view, paint, pixel_centres, srgb_decode, srgb_encode, wall

PICTURE = random_texels(SIDE, SIDE)
CLEAR = {"background": "transparent"}


def over_picture(effect, picture=PICTURE, textures=None, **sections):
    return flat_view([wall(paint("Unlit", _MainTex="picture"))], post=[effect],
                     textures={"picture": texture(picture)} | (textures or {}), **sections)


def over_square(effect, color=(1, 0.5, 0), **sections):
    """The square covers rows and columns 10 to 29."""
    return flat_view([wall(paint("Unlit", _Color=color), scale=1)], post=[effect], **sections)


def square_mask():
    return np.pad(np.ones((20, 20, 1)), ((10, 10), (10, 10), (0, 0)))


def luminance(picture):
    return picture @ np.array([[0.2125], [0.7154], [0.0721]])


def correlate(picture, kernel):
    rows, columns = np.shape(kernel)
    padded = np.pad(picture, ((rows // 2,) * 2, (columns // 2,) * 2, (0, 0)), mode="edge")
    return sum(weight * padded[y:y + SIDE, x:x + SIDE] for (y, x), weight in np.ndenumerate(kernel))


def gaussian(picture, sigma):
    reach = int(5 * sigma) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    weights /= weights.sum()
    return correlate(correlate(picture, weights[None]), weights[:, None])


@pytest.mark.parametrize("edges_only", [0, 0.4, 1])
def test_edge_detection(daemon, edges_only):
    picture = np.round(PICTURE * 100) / 255
    sobel = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    edge = np.clip(1 - abs(correlate(luminance(picture), sobel)) - abs(correlate(luminance(picture), sobel.T)), 0, 1)
    effect = {"effect": "edge_detection", "edge_color": "#f00", "background_color": "#0ff", "edges_only": edges_only}
    expected = mix(mix((1, 0, 0), picture, edge), mix((1, 0, 0), (0, 1, 1), edge), edges_only)
    assert_color(daemon.render(over_picture(effect, picture)), expected)


@pytest.mark.parametrize("kernel", [
    [[0.5]],
    [[0, 0, 0], [0, 0, 0], [0, 0, 1]],
    [[0, -1, 0], [-1, 4, -1], [0, -1, 0]],
    [[0.1, 0.2, 0.3, -0.1, 0.4]],
    (np.random.default_rng(2).random((5, 9)) / 22).tolist(),
])
def test_convolution_is_laid_as_written_and_stays_opaque(daemon, kernel):
    image = daemon.render(over_picture({"effect": "convolution", "kernel": kernel}, output=CLEAR))
    assert_color(image, correlate(PICTURE, kernel))
    assert (image[..., 3] == 255).all()


@pytest.mark.parametrize("sigma", [0.5, 2, 4.9, 5, 9, 60])
def test_gaussian_blur(daemon, sigma):
    picture = np.where(pixel_grid()[0][..., None] < 3, 1, np.round(PICTURE * 60) / 255)
    assert_color(daemon.render(over_picture({"effect": "gaussian_blur", "sigma": sigma}, picture)),
                 gaussian(picture, sigma), 1 if sigma < 5 else 2)


def test_blur_works_in_linear_light(daemon):
    scene = over_picture({"effect": "gaussian_blur", "sigma": 1.5}, settings={"color_space": "linear"})
    assert_color(daemon.render(scene), srgb_encode(gaussian(srgb_decode(PICTURE), 1.5)))


def test_blur_leaves_no_dark_fringe_on_a_transparent_background(daemon):
    image = daemon.render(over_square({"effect": "gaussian_blur", "sigma": 2}, output=CLEAR))
    assert_color(image[..., 3:], gaussian(square_mask(), 2))
    assert_color(image[image[..., 3] > 0], (1, 0.5, 0))


def test_bloom(daemon):
    effect = {"effect": "bloom", "threshold": 0.4, "intensity": 1.5, "sigma": 2}
    glow = gaussian(PICTURE * np.clip(luminance(PICTURE) - 0.4, 0, 1), 2)
    assert_color(daemon.render(over_picture(effect)), PICTURE + 1.5 * glow)


def test_bloom_shows_over_a_transparent_background(daemon):
    image = daemon.render(over_square({"effect": "bloom", "threshold": 0, "sigma": 3}, (1, 1, 1), output=CLEAR))
    assert_color(image[..., 3:], np.maximum(square_mask(), gaussian(square_mask(), 3)))
    assert_color(image[20, 6], (1, 1, 1))


def test_color_adjust(daemon):
    effect = {"effect": "color_adjust", "brightness": 1.2, "saturation": 0.6, "contrast": 1.3}
    assert_color(daemon.render(over_picture(effect)), mix(0.5, mix(luminance(PICTURE), 1.2 * PICTURE, 0.6), 1.3))


def test_effects_run_in_order(daemon):
    darken, flatten = {"effect": "color_adjust", "brightness": 0.5}, {"effect": "color_adjust", "contrast": 0.5}
    assert_color(daemon.render(over_picture(darken) | {"post": [darken, flatten]}), mix(0.5, PICTURE / 2, 0.5))


@pytest.mark.parametrize("distance", [1, 3])
@pytest.mark.parametrize("sensitivity, found", [(1, True), (0.3, False)])
def test_depth_edges(daemon, distance, sensitivity, found):
    effect = {"effect": "depth_normal_edges", "sample_distance": distance, "depth_sensitivity": sensitivity}
    scene = flat_view([wall(paint("Unlit")), wall(paint("Unlit"), 1, scale=1)], post=[effect])
    diagonal = np.zeros((2 * distance + 1,) * 2)
    diagonal[0, 0], diagonal[-1, -1] = 1, -1
    steps = abs(correlate(square_mask(), diagonal)) + abs(correlate(square_mask(), diagonal[::-1]))
    assert_color(daemon.render(scene), np.repeat(1 - found * (steps > 0), 3, axis=-1))


@pytest.mark.parametrize("sensitivity, color", [(1, (0, 0, 0)), (0.2, (1, 1, 1))])
def test_normal_edges_find_a_crease(daemon, sensitivity, color):
    effect = {"effect": "depth_normal_edges", "normal_sensitivity": sensitivity}
    corner = {"mesh": "cube", "rotation": [0, 45, 0], "material": paint("Unlit")}
    image = daemon.render(flat_view([corner], post=[effect]))
    assert_color(image[20, 19:21], color)
    assert_color(image[20, 10:19], (1, 1, 1))


@pytest.mark.parametrize("camera", [{"ortho_size": 1}, {"fov": np.degrees(2 * np.arctan(0.2))}])
def test_height_fog_with_noise(daemon, camera):
    noise = random_texels(4, 4, seed=3)
    effect = {"effect": "fog", "color": "#08f", "density": 0.8, "start": -1, "end": 0.5, "noise": "noise",
              "noise_amount": 0.7, "noise_speed_x": 0.1, "noise_speed_y": 0.25}
    scene = over_picture(effect, textures={"noise": texture(noise)}, settings={"time": 2})
    scene["camera"] = {"position": [0, 0, 5]} | camera
    u, v = wall_uvs()
    density = 0.8 * (1 + 0.7 * (nearest(noise, u + 0.2, v + 0.5)[..., :1] - 0.5))
    share = np.clip(density * (0.5 - pixel_centres()[..., 1:2]) / 1.5, 0, 1)
    assert_color(daemon.render(scene), mix(PICTURE, (0, 8 / 15, 1), share))


def test_fog_leaves_a_transparent_background_clear(daemon):
    image = daemon.render(over_square({"effect": "fog", "end": 100, "density": 2}, output=CLEAR))
    assert_color(image, np.repeat(square_mask(), 4, axis=-1))


@pytest.mark.parametrize("camera", [{"ortho_size": 1}, {"fov": np.degrees(2 * np.arctan(0.2))}])
def test_motion_blur(daemon, camera):
    previous = {"position": [0.3, 0.1, 5], "look_at": [0.3, 0.1, 0]} | camera
    scene = over_picture({"effect": "motion_blur", "previous_camera": previous, "shutter": 0.75, "samples": 5})
    scene["camera"] = {"position": [0, 0, 5]} | camera
    x, y = pixel_grid()
    taps = [bilinear(PICTURE, x + 6 * share, y - 2 * share) for share in np.linspace(0, 0.75, 5)]
    assert_color(daemon.render(scene), np.mean(taps, axis=0))


@pytest.mark.parametrize("width, height", [(1, 1), (17, 2), (2, 33)])
def test_effects_that_reach_far_past_a_tiny_picture_leave_one_colour_alone(daemon, width, height):
    camera = {"position": [0, 0, -5], "look_at": [9, 0, -9]}
    post = [
        {"effect": "gaussian_blur", "sigma": 1000},
        {"effect": "bloom", "sigma": 7, "threshold": 1},
        {"effect": "convolution", "kernel": [[1 / 225] * 15] * 15},
        {"effect": "edge_detection"},
        {"effect": "depth_normal_edges", "sample_distance": 64},
        {"effect": "fog", "start": -9, "end": -9},
        {"effect": "motion_blur", "previous_camera": camera, "shutter": 100},
    ]
    scene = flat_view([wall(paint("Unlit", _Color="#c84"), scale=99)], post=post,
                      output={"width": width, "height": height})
    assert_color(daemon.render(scene), np.array([12, 8, 4]) / 15)

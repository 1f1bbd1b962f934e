"""Lines along the edges of an object's polygons."""
import base64

import model_files
import numpy as np
import pytest
from model_views import flat
from scenes import SIDE, assert_color, directional, flat_view, paint, pixel_centres, wall

BLUE = paint("Unlit", _Color="#00f")


def lines(width):
    return {"color": "#0f0", "width": width}


def obj(points, face):
    text = "".join(f"v {x} {y} 0\n" for x, y in points) + "f " + " ".join(map(str, face))
    return "data:model/obj;base64," + base64.b64encode(text.encode()).decode()


def covered(points, width):
    """The share of each pixel of flat_view that lies within half a width of a polygon's edge."""
    at, nearest = pixel_centres()[..., :2], np.inf
    for a, b in zip(np.array(points), np.roll(points, -1, axis=0)):
        along = np.clip((at - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1)
        nearest = np.minimum(nearest, np.linalg.norm(at - a - along[..., None] * (b - a), axis=-1) * SIDE / 2)
    return np.maximum(np.minimum(nearest + width / 2, 0.5) - np.maximum(nearest - width / 2, -0.5), 0)


def assert_outlined(picture, points, width):
    inside = picture[..., 1].astype(int) + picture[..., 2] > 250
    assert inside.sum() > 100 and not picture[~inside][:, :3].any()
    assert_color(picture[inside][:, 1:2], covered(points, width)[inside][:, None], steps=3)


@pytest.mark.parametrize("width", [0.5, 1, 4])
@pytest.mark.parametrize("points", [
    [(-0.8, -0.7), (0.9, -0.5), (0.1, 0.8)],
    [(-0.9, -0.2), (0.9, -0.15), (0.9, 0.1), (-0.9, 0.15)],
    [(-0.8, -0.8), (0, -0.2), (0.8, -0.8), (0, 0.8)]])
def test_lines_follow_a_polygons_own_edges(daemon, points, width):
    model = {"model": obj(points, range(1, len(points) + 1)), "material": BLUE, "wireframe": lines(width)}
    assert_outlined(daemon.render(flat_view([model])), points, width)


@pytest.mark.parametrize("path", ["forward", "deferred", "prepass", "vertex_lit"])
@pytest.mark.parametrize("mode", ["opaque", "transparent"])
def test_a_cube_shows_no_diagonal_and_no_hidden_edge(daemon, path, mode):
    cube = {"mesh": "cube", "material": paint("Lambert", _Color="#00f", mode=mode)}
    behind = cube | {"scale": 0.5, "position": [0, 0, -3], "rotation": [0, 0, 30]}
    scene = flat_view([{"wireframe": lines(3), "children": [cube, behind]}], [directional(intensity=0.5)] * 2,
                      settings={"rendering_path": path})
    assert_outlined(daemon.render(scene), [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], 3)


def test_a_line_between_two_faces_is_whole_when_multisampled(daemon):
    grid = {"mesh": "plane", "rotation": [90, 0, 0], "position": [0.013, 0.5, 0], "material": BLUE,
            "wireframe": lines(2)}
    row = daemon.render(flat_view([grid], output={"samples": 4}))[SIDE // 2, SIDE // 4:-SIDE // 4, 1]
    assert abs(row.sum() / 255 - 2) < 0.02


def test_a_line_that_passes_the_eye_keeps_its_width(daemon):
    floor = {"mesh": "plane", "scale": 100, "material": BLUE, "wireframe": lines(4)}
    scene = flat_view([floor], camera={"position": [0, 1, 50], "look_at": [0, 0, 49]})
    assert_color(daemon.render(scene)[SIDE // 2:, :, 1:2], (np.abs(np.arange(SIDE) + 0.5 - SIDE / 2) < 2)[:, None])


def test_it_is_no_pass_and_shows_in_no_other_buffer(daemon):
    plain, wired = (flat_view([wall(BLUE, wireframe=on)], output={"buffer": "normal"}) for on in (False, 9))
    assert (daemon.render(plain) == daemon.render(wired)).all() and daemon.explain(plain) == daemon.explain(wired)


def test_a_hole_in_a_cutout_has_no_lines(daemon):
    clear = wall(paint("Unlit", mode="cutout", _Color="#fff0"), wireframe=lines(9))
    assert not daemon.render(flat_view([clear]))[..., :3].any()


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_skin_keeps_its_diagonals_when_it_mirrors(daemon, mirror):
    points = [(-0.8, -0.7), (0.9, -0.5), (0.6, 0.8), (-0.5, 0.6)]
    text = model_files.skinned_collada([(x, y, 0) for x, y in points], [(0, 1, 2, 3)], 0, 0).decode()
    text = text.replace("triangles", "polylist").replace("<p>", "<vcount>4</vcount><p>")
    text = text.replace('<matrix sid="transform">1', f'<matrix sid="transform">{mirror}')
    picture = flat(daemon, text.encode(), settings={"color_space": "gamma"}, material=BLUE, wireframe=lines(2)).image()
    assert_outlined(picture, [(mirror * x, y) for x, y in points], 2)

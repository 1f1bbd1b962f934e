"""Coverage, clipping, interpolation and filtering, against exact arithmetic and ray casting."""
import numpy as np
import pytest
from scenes import SIDE, assert_color, flat_view, paint, srgb_decode, srgb_encode, unit, wall

POSITIONS = {
    1: [(0, 0)],
    4: [(-2, -6), (6, -2), (-6, 2), (2, 6)],
    8: [(1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7)],
}
STEP = 8 / 255


def counting(**state):
    """Adds eight steps for each triangle over all of a pixel's samples."""
    return paint("Unlit", _Color=[STEP] * 3, mode="additive", state={"cull": "Off"} | state)


def pixel_scene(corners, indices, side, samples, material):
    """A scene whose units are pixels from the top left. `side` is a power of two, so nothing is rounded."""
    positions = [c for x, y in corners for c in (x - side / 2, side / 2 - y, 0)]
    scene = flat_view(
        [{"mesh": "m", "material": material}],
        output={"width": side, "height": side, "samples": samples},
        meshes={"m": {"positions": positions, "indices": indices}},
    )
    scene["camera"]["ortho_size"] = side / 2
    return scene


def covered_samples(triangle, side, samples):
    """[sample, row, column], by the top-left rule in whole subpixels."""
    (x0, y0), (x1, y1), (x2, y2) = points = [(round(x * 256), round(y * 256)) for x, y in triangle]
    area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
    points = points if area > 0 else points[::-1]
    covered = np.full((samples, side, side), area != 0)
    for inside, (dx, dy) in zip(covered, POSITIONS[samples]):
        x, y = np.meshgrid(np.arange(side) * 256 + 128 + 16 * dx, np.arange(side) * 256 + 128 + 16 * dy)
        for (ax, ay), (bx, by) in zip(points, points[1:] + points[:1]):
            edge = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
            inside &= edge >= 0 if by < ay or (by == ay and bx > ax) else edge > 0
    return covered


@pytest.mark.parametrize("samples", [1, 4, 8])
@pytest.mark.parametrize("size, snap", [(3, 256), (20, 2), (150, 16), (4000, 256)])
def test_coverage_follows_the_top_left_rule(daemon, samples, size, snap):
    random = np.random.default_rng(size + samples)
    triangles = np.round((random.uniform(0, 128, (30, 1, 2)) + random.uniform(-size, size, (30, 3, 2))) * snap) / snap
    scene = pixel_scene(triangles.reshape(-1, 2).tolist(), list(range(90)), 128, samples, counting())
    expected = sum(covered_samples(triangle, 128, samples).sum(0) for triangle in triangles) * (8 // samples)
    assert np.array_equal(daemon.render(scene)[..., 0], expected)


@pytest.mark.parametrize("samples", [1, 4, 8])
def test_opaque_coverage_is_the_same(daemon, samples):
    triangle = [(3.25, 100.5), (120.125, 7), (90, 125.75)]
    scene = pixel_scene(triangle, [0, 1, 2], 128, samples, paint("Unlit", _Color=[STEP] * 3, state={"cull": "Off"}))
    assert np.array_equal(daemon.render(scene)[..., 0], covered_samples(triangle, 128, samples).sum(0) * (8 // samples))


def terrain(cells, extent, random):
    steps = np.linspace(-extent, extent, cells + 1)
    points = (
        np.stack(np.meshgrid(steps, steps), -1) + random.uniform(-0.2, 0.2, (cells + 1, cells + 1, 2)) * extent / cells
    )
    at = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, :-1], at[1:, 1:]
    return {
        "positions": np.insert(points, 1, 0, axis=-1).ravel().tolist(),
        "indices": np.stack([a, c, b, b, c, d], -1).ravel().tolist(),
    }


@pytest.mark.parametrize("cells, extent", [(2, 1e5), (7, 300), (120, 60)])
def test_a_clipped_mesh_has_no_crack_and_no_overlap(daemon, cells, extent):
    scene = flat_view(
        [{"mesh": "m", "material": counting(cull="Back")}],
        output={"width": 203, "height": 117, "samples": 4},
        meshes={"m": terrain(cells, extent, np.random.default_rng(cells))},
        camera={"position": [0.3, 1, 0.1], "look_at": [1, 0, -1], "near": 0.01, "far": 500, "fov": 50},
    )
    assert np.unique(daemon.render(scene)[..., 0]).tolist() == [8]


def rays(camera, width, height):
    forward = unit(np.subtract(camera["look_at"], camera["position"]))
    right = unit(np.cross(forward, [0, 1, 0]))
    x, y = np.meshgrid(np.arange(width) + 0.5 - width / 2, height / 2 - np.arange(height) - 0.5)
    scale = np.tan(np.radians(camera["fov"] / 2)) / (height / 2)
    return forward + scale * (x[..., None] * right + y[..., None] * np.cross(right, forward))


FLOOR_CAMERA = {"position": [0, 1, 3], "look_at": [0.4, 0, 1.8], "fov": 45, "near": 0.1, "far": 50}


def floor_hits(side):
    directions = rays(FLOOR_CAMERA, side, side)
    distance = -1 / directions[..., 1]
    return FLOOR_CAMERA["position"] + directions * distance[..., None], distance


def test_attributes_are_perspective_correct_across_the_near_plane(daemon):
    corners = [(-5, -5), (-5, 5), (5, -5), (5, 5)]
    mesh = {
        "positions": [c for x, z in corners for c in (x, 0, z)],
        "indices": [0, 1, 2, 2, 1, 3],
        "colors": [c for x, z in corners for c in (x / 10 + 0.5, z / 10 + 0.5, 0, 1)],
    }
    image = daemon.render(
        flat_view([{"mesh": "m", "material": paint("Unlit")}], meshes={"m": mesh}, camera=FLOOR_CAMERA)
    )
    assert_color(image, floor_hits(SIDE)[0][..., [0, 2]] / 10 + 0.5)


def test_near_and_far_planes_cut_a_surface(daemon):
    distance = floor_hits(SIDE)[1]
    for ztest in ("LEqual", "Always"):
        floor = {"mesh": "plane", "material": paint("Unlit", state={"ztest": ztest})}
        image = daemon.render(flat_view([floor], camera=FLOOR_CAMERA | {"near": 1.3, "far": 2}))
        assert np.array_equal(image[..., 0] > 0, (distance > 1.3) & (distance < 2))


@pytest.mark.parametrize(
    "cull, scale, seen",
    [("Back", 1, "near"), ("Front", 1, "far"), ("Off", 1, "near"), ("Back", -1, "near"), ("Front", -1, "far")],
)
def test_culling_keeps_the_right_side_of_a_mirrored_sphere_too(daemon, cull, scale, seen):
    ball = {"mesh": "sphere", "scale": [2 * scale, 2, 2], "material": paint("Unlit", state={"cull": cull})}
    reply = daemon.post("/v1/render", flat_view([ball], output={"buffer": "depth", "format": "rgba"}))
    depth = np.frombuffer(reply.body, "<f4").reshape(SIDE, SIDE)[10:30, 10:30]
    x, y = np.meshgrid(*[(np.arange(10, 30) + 0.5) / 20 - 1] * 2)
    assert np.allclose(depth, 5 + (-1 if seen == "near" else 1) * np.sqrt(1 - x * x - y * y), atol=0.02)


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("kind", ["point", "bilinear"])
def test_filters_and_wraps(daemon, wrap, kind):
    texels = np.random.default_rng(1).integers(0, 256, (3, 5, 3)) / 255
    texture = {"width": 5, "height": 3, "pixels": texels.reshape(-1, 3).tolist(), "wrap": wrap, "filter": kind}
    material = paint("Unlit", _MainTex="t", _MainTex_ST=[3, 3, -1.01, -1.01])
    image = daemon.render(flat_view([wall(material)], textures={"t": texture}, settings={"color_space": "linear"}))

    def weights(size):
        def index(i):
            return {
                "repeat": i % size,
                "clamp": np.clip(i, 0, size - 1),
                "mirror": np.minimum(i % (2 * size), 2 * size - 1 - i % (2 * size)),
            }[wrap].astype(int)

        at = ((np.arange(SIDE) + 0.5) / SIDE * 3 - 1.01) * size
        if kind == "point":
            return np.eye(size)[index(np.floor(at))]
        low, part = np.floor(at - 0.5), ((at - 0.5) % 1)[:, None]
        return np.eye(size)[index(low)] * (1 - part) + np.eye(size)[index(low + 1)] * part

    assert_color(image, srgb_encode(np.einsum("ya,xb,abc->yxc", weights(3), weights(5), srgb_decode(texels))))


def test_trilinear_filtering_mixes_two_levels_in_linear_light(daemon):
    """At √2 texels a pixel, half comes from the stripes and half from their average."""
    stripes = {"width": 2, "height": 2, "pixels": ["#000", "#fff"] * 2}
    material = paint("Unlit", _MainTex="t", _MainTex_ST=[SIDE / 2 * 2**0.5, 1, 0, 0])
    image = daemon.render(flat_view([wall(material)], textures={"t": stripes}, settings={"color_space": "linear"}))
    finest = 1 - np.abs(((np.arange(SIDE) + 0.5) * 2**0.5 - 0.5) % 2 - 1)
    assert_color(image[7], srgb_encode(0.5 * finest + 0.25)[:, None])


def test_every_srgb_value_survives_linear_space(daemon):
    ramp = {"width": 256, "height": 1, "pixels": [f"#{v:02x}{v:02x}{v:02x}" for v in range(256)], "filter": "point"}
    scene = flat_view(
        [wall(paint("Unlit", _MainTex="t"))],
        textures={"t": ramp},
        output={"width": 256, "height": 256, "samples": 4},
        settings={"color_space": "linear"},
    )
    assert daemon.render(scene)[100, :, 1].tolist() == list(range(256))


def test_more_draws_than_a_tile_has_slots(daemon):
    """Each later queue hides all but the leftmost column of the one before."""
    strips = [
        wall(paint("Unlit", _Color=[i / 255, 0, 0], render_queue=1500 + i), position=[i // 4 / 20, 0, 0])
        for i in range(160)
    ]
    assert daemon.render(flat_view(strips))[5, :, 0].tolist() == list(range(3, 160, 4))


def test_the_far_corner_of_the_widest_picture(daemon):
    scene = flat_view([wall(paint("Unlit"), scale=[2 * 16384 / 8 - 0.5, 1, 1])], output={"width": 16384, "height": 8})
    expected = np.zeros((8, 16384), int)
    expected[2:6, 1:-1] = 255
    assert np.array_equal(daemon.render(scene)[..., 0], expected)


@pytest.mark.parametrize("samples", [1, 4])
def test_at_equal_depth_the_later_triangle_wins_whatever_their_sizes(daemon, samples):
    random = np.random.default_rng(9)
    sizes = random.choice([2, 5, 30], (250, 1, 1))
    triangles = np.round((random.uniform(0, 32, (250, 1, 2)) + random.uniform(-1, 1, (250, 3, 2)) * sizes) * 16) / 16
    material = paint("Unlit", state={"cull": "Off"})
    scene = pixel_scene(triangles.reshape(-1, 2).tolist(), list(range(750)), 32, samples, material)
    scene["meshes"]["m"]["colors"] = [c for i in range(750) for c in (i // 3 / 255, 0, 0, 1)]
    expected = np.zeros((samples, 32, 32))
    for number, triangle in enumerate(triangles):
        expected[covered_samples(triangle, 32, samples)] = number
    assert_color(daemon.render(scene), expected.mean(0)[..., None] / 255, 0.01)

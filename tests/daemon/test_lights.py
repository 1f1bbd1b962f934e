"""Lights, their groups and the four rendering paths, against the formulas."""
import numpy as np
import pytest
from scenes import assert_color, directional, flat_view, paint, pixel_centres, srgb_decode, srgb_encode, unit, wall

ALBEDO, SPECULAR, AMBIENT = np.array([0.9, 0.6, 0.4]), np.array([0.3, 0.5, 0.2]), np.array([0.1, 0.05, 0.15])
POINTS = pixel_centres()
CORNERS = np.array([[-1, 1, 0], [1, 1, 0], [-1, -1, 0], [1, -1, 0]], float)
LIGHTS = [
    directional([1, -0.5, -1], color=[0.5, 0.5, 0.4]),
    {"type": "point", "position": [-0.5, 0.3, 0.4], "range": 1.2, "color": [1, 0.4, 0.2], "intensity": 2},
    {"type": "point", "position": [0.7, -0.6, 0.2], "range": 0.6, "color": [0.2, 0.4, 1], "attenuation": "linear"},
    {"type": "point", "position": [0.5, 0.7, 0.6], "range": 2, "intensity": 0.1, "attenuation": "inverse_square"},
    {
        "type": "spot",
        "position": [-0.4, -0.5, 1],
        "direction": [0, 0, -1],
        "range": 6,
        "spot_angle": 50,
        "inner_spot_angle": 20,
        "color": [0, 0.7, 0],
    },
]


def arriving(light, points, decode=np.asarray):
    """The direction to the light, and E."""
    color = decode(light.get("color", [1, 1, 1])) * light.get("intensity", 1)
    if light["type"] == "directional":
        return np.broadcast_to(-unit(light["direction"]), points.shape), color
    offset = light["position"] - points
    squared = (offset**2).sum(-1, keepdims=True)
    s = np.minimum(squared / light["range"] ** 2, 1)
    falloff = {
        "default": np.clip((1 - s) / 0.36, 0, 1) / (1 + 25 * s),
        "linear": 1 - np.sqrt(s),
        "inverse_square": (1 - s * s) / squared,
    }[light.get("attenuation", "default")]
    if light["type"] == "spot":
        outer, inner = np.cos(np.radians([light["spot_angle"] / 2, light["inner_spot_angle"] / 2]))
        falloff = falloff * np.clip((unit(offset)[..., 2:] - outer) / (inner - outer), 0, 1) ** 2
    return unit(offset), color * falloff


def lit(shader, lights, points=POINTS, gloss=20, decode=np.asarray):
    """On a wall that faces the camera, so that N and V are both +Z."""
    total = np.zeros(points.shape) + decode(AMBIENT) * decode(ALBEDO)
    for light in lights:
        toward, energy = arriving(light, points, decode)
        cosine = toward[..., 2:]
        total += energy * decode(ALBEDO) * (0.5 * cosine + 0.5 if shader == "HalfLambert" else np.maximum(cosine, 0))
        if shader.endswith("Phong"):
            lobe = cosine if shader == "Phong" else unit(toward + [0, 0, 1])[..., 2:]
            total += energy * decode(SPECULAR) * np.maximum(lobe, 0) ** gloss
    return total


def lit_wall(shader, lights, gloss=20, **settings):
    glossy = {"_Specular": SPECULAR.tolist(), "_Gloss": gloss} if shader.endswith("Phong") else {}
    return flat_view(
        [wall(paint(shader, _Color=ALBEDO.tolist(), **glossy), name="wall")],
        lights,
        settings={"ambient": AMBIENT.tolist(), "pixel_light_count": 99} | settings,
    )


@pytest.mark.parametrize("shader", ["Lambert", "HalfLambert", "Phong", "BlinnPhong"])
@pytest.mark.parametrize(
    "settings", [{}, {"fuse_passes": False}, {"rendering_path": "deferred"}, {"rendering_path": "prepass"}], ids=str
)
def test_every_pixel_follows_the_formula_on_every_path(daemon, shader, settings):
    assert_color(daemon.render(lit_wall(shader, LIGHTS, **settings)), lit(shader, LIGHTS))


@pytest.mark.parametrize("gloss", [1, 7.5, 48, 255])
def test_highlights_in_linear_space(daemon, gloss):
    image = daemon.render(lit_wall("BlinnPhong", LIGHTS, gloss, color_space="linear"))
    assert_color(image, srgb_encode(lit("BlinnPhong", LIGHTS, gloss=gloss, decode=srgb_decode)))


def test_many_small_lights_are_culled_without_loss(daemon):
    random = np.random.default_rng(5)
    lights = [
        {
            "type": "point",
            "position": [*random.uniform(-1.2, 1.2, 2), 0.1],
            "range": random.uniform(0.15, 0.5),
            "color": random.uniform(0, 1, 3).tolist(),
        }
        for _ in range(70)
    ]
    assert_color(daemon.render(lit_wall("Lambert", lights)), lit("Lambert", lights))


def assert_interpolates(image, corners):
    """Either diagonal of the quad may be the shared one."""
    u, v = (POINTS[..., :1] + 1) / 2, (1 - POINTS[..., 1:2]) / 2
    a, b, c, d = corners
    falling = np.where(u > v, a + (b - a) * u + (d - b) * v, a + (d - c) * u + (c - a) * v)
    rising = np.where(u + v < 1, a + (b - a) * u + (c - a) * v, d + (c - d) * (1 - u) + (b - d) * (1 - v))
    assert_color(image, min((falling, rising), key=lambda guess: np.abs(guess * 255 - image[..., :3]).max()))


def test_vertex_lights_are_diffuse_and_interpolated(daemon):
    lights = [{"type": "point", "position": [-0.9, 0.8, 0.5], "range": 5}, LIGHTS[3]]
    image = daemon.render(lit_wall("BlinnPhong", lights, pixel_light_count=0))
    assert_interpolates(image, lit("Lambert", lights, CORNERS))


def test_the_vertex_lit_path_uses_the_shaders_own_model(daemon):
    lights = [LIGHTS[0], {"type": "point", "position": [-0.9, 0.8, 0.5], "range": 5, "intensity": 0.3}]
    image = daemon.render(lit_wall("BlinnPhong", lights, rendering_path="vertex_lit"))
    assert_interpolates(image, lit("BlinnPhong", lights, CORNERS))


@pytest.mark.parametrize("degrees", [0, 60, 100, 180])
def test_harmonic_lights(daemon, degrees):
    c = np.cos(np.radians(degrees))
    light = directional([np.sin(np.radians(degrees)), 0, -c], intensity=0.8, render_mode="not_important")
    assert_color(
        daemon.render(lit_wall("Lambert", [light])), ALBEDO * (AMBIENT + 0.8 * max(0, 3 + 16 * c + 15 * c * c) / 34)
    )


def test_lights_are_ranked_into_groups(daemon):
    def lamp(name, z, **keys):
        return {"name": name, "type": "point", "position": [0, 0, z], "range": 40} | keys

    lights = [lamp(f"p{i}", 2 + i) for i in (6, 1, 4, 0, 3, 5, 2)]
    lights += [
        lamp("forced", 30, render_mode="important"),
        lamp("humble", 1, render_mode="not_important"),
        lamp("away", 50),
        directional(name="dim", intensity=0.01),
        directional(name="main", intensity=0.02),
    ]
    base, *added = daemon.explain(lit_wall("Lambert", lights, pixel_light_count=3))["draws"]
    assert [base["light"]] + [draw["light"] for draw in added] == ["main", "p0", "forced"]
    assert base["vertex_lights"] == ["humble", "p1", "p2", "p3"]
    assert base["sh_lights"] == ["p4", "p5", "p6", "dim"]


def test_no_light_is_demoted_unless_the_scene_asks(daemon):
    lamps = [{"type": "point", "position": [x / 4 - 0.875, 0, 0.1], "range": 0.2} for x in range(8)]
    scene = flat_view([wall(paint("Lambert"))], lamps)
    offsets = np.array([lamp["position"] for lamp in lamps])[:, None, None] - pixel_centres()
    reach = (offsets**2).sum(axis=-1) / 0.2**2
    light = np.clip((1 - reach) / 0.36, 0, 1) / (1 + 25 * reach) * unit(offsets)[..., 2]
    reply = daemon.post("/v1/render", scene)
    assert_color(reply.image(), light.sum(axis=0)[..., None])
    assert not reply.warnings() and not daemon.explain(scene)["lights_demoted"]


@pytest.mark.parametrize("attenuation, strength", [
    ("default", 1 / 7.25), ("linear", 0.5), ("inverse_square", (1 - 0.25**2) / 4),
    ({"texture": {"width": 2, "height": 1, "pixels": [[0.8, 0, 0], [0.2, 0, 0]]}}, 0.8)])
def test_a_harmonic_light_keeps_its_attenuation(daemon, attenuation, strength):
    lamp = {"type": "point", "render_mode": "not_important"}
    blue = lamp | {"position": [0, 0, -1], "color": [0, 0, 1], "intensity": 100, "range": 1000}
    red = lamp | {"name": "red", "position": [0, 0, 2], "color": [1, 0, 0], "range": 4, "attenuation": attenuation}
    scene = flat_view([wall(paint("Lambert"))], [blue] * 4 + [red])
    assert daemon.explain(scene)["draws"][0]["sh_lights"] == ["red"]
    assert_color(daemon.render(scene), [strength, 0, 0])


QUARTERS = {"width": 2, "height": 2, "filter": "point", "pixels": [[1, 1, 1, a] for a in (1, 0.75, 0.5, 0.25)]}


def quarter(u, v):
    return (1 - 0.25 * (u % 1 >= 0.5) - 0.5 * (v % 1 >= 0.5))[..., None]


def test_a_directional_cookie_repeats(daemon):
    scene = flat_view([wall(paint("Lambert"))], [directional(cookie="c", cookie_size=1)], textures={"c": QUARTERS})
    assert_color(daemon.render(scene), quarter(0.5 + POINTS[..., 0], 0.5 - POINTS[..., 1]))


def test_a_spot_cookie_fills_the_cone(daemon):
    light = {"type": "point", "position": [0, 0, 0.5], "range": 9}
    spot = light | {"type": "spot", "direction": [0, 0, -1], "spot_angle": 90, "cookie": "c"}
    toward, energy = arriving(light, POINTS)
    inside = np.abs(POINTS).max(-1, keepdims=True) < 0.5
    image = daemon.render(flat_view([wall(paint("Lambert"))], [spot], textures={"c": QUARTERS}))
    assert_color(image, energy * toward[..., 2:] * inside * quarter(0.5 + POINTS[..., 0], 0.5 - POINTS[..., 1]))


def test_a_point_cookie_is_a_cube(daemon):
    shades = [0.2, 0.4, 0.6, 0.8, 1, 0]
    textures = {f"f{i}": {"width": 1, "height": 1, "pixels": [[1, 1, 1, a]]} for i, a in enumerate(shades)}
    light = {"type": "point", "position": [0.01, 0, 0.5], "range": 9}
    scene = flat_view(
        [wall(paint("Lambert"))], [light | {"cookie": "c"}], textures=textures | {"c": {"faces": list(textures)}}
    )
    toward, energy = arriving(light, POINTS)
    axis = np.abs(toward).argmax(-1)[..., None]
    face = 2 * axis + (np.take_along_axis(toward, axis, -1) > 0)
    assert_color(daemon.render(scene), energy * toward[..., 2:] * np.array(shades)[[0, 1, 2, 3, 5, 4]][face])


@pytest.mark.parametrize(
    "path, modes",
    [
        ("forward", {"ForwardBase"}),
        ("deferred", {"Deferred"}),
        ("prepass", {"PrepassBase", "PrepassFinal"}),
        ("vertex_lit", None),
    ],
)
@pytest.mark.parametrize(
    "encoding, space, scale",
    [
        ("dldr", "gamma", 2),
        ("rgbm", "gamma", 5 * 0.4),
        ("dldr", "linear", 4.595),
        ("rgbm", "linear", 34.49 * 0.4**2.2),
    ],
)
def test_lightmaps_use_the_second_uvs(daemon, path, modes, encoding, space, scale):
    mesh = {"positions": CORNERS.ravel().tolist(), "indices": [0, 2, 1, 1, 2, 3], "uvs": [0.1] * 8, "uvs2": [0.9] * 8}
    baked = {"width": 2, "height": 1, "filter": "point", "pixels": ["#000", [0.4, 0.3, 0.2, 0.4]]}
    item = {
        "mesh": "m",
        "material": paint("Lambert", _Color=ALBEDO.tolist()),
        "lightmap": {"texture": "t", "encoding": encoding},
    }
    scene = flat_view(
        [item], meshes={"m": mesh}, textures={"t": baked}, settings={"rendering_path": path, "color_space": space}
    )
    decode, encode = (srgb_decode, srgb_encode) if space == "linear" else (np.asarray, np.asarray)
    assert_color(daemon.render(scene), encode(decode(ALBEDO) * decode([0.4, 0.3, 0.2]) * scale))
    drawn = {draw["light_mode"] for draw in daemon.explain(scene)["draws"]}
    assert drawn == (modes or {"VertexLMRGBM" if encoding == "rgbm" else "VertexLM"})


@pytest.mark.parametrize(
    "mesh, turn, tilt", [("quad", 0, [0.6, 0]), ("quad", 90, [0, 0.6]), ("bare", 0, [0.6, 0]), ("bare", 90, [0, 0.6])]
)
@pytest.mark.parametrize("texel, quarter_turns", [([0.8, 0.5, 0.9], 0), ([0.5, 0.8, 0.9], 1)])
def test_normal_maps_lean_along_u_and_towards_the_textures_top(daemon, mesh, turn, tilt, texel, quarter_turns):
    bare = {"positions": (CORNERS / 2).ravel().tolist(), "indices": [0, 2, 1, 1, 2, 3], "uvs": [0, 0, 1, 0, 0, 1, 1, 1]}
    item = wall(paint("Lambert", _BumpMap="n"), mesh=mesh, rotation=[0, 0, turn])
    lights = [directional([-1, 0, -1], color="#f00"), directional([0, -1, -1], color="#0f0")]
    image = daemon.render(
        flat_view([item], lights, meshes={"bare": bare}, textures={"n": {"width": 1, "height": 1, "pixels": [texel]}})
    )
    x, y = (-tilt[1], tilt[0]) if quarter_turns else tilt
    assert_color(image, np.array([x + 0.8, y + 0.8, 0]) / 2**0.5)


@pytest.mark.parametrize(
    "fog, left",
    [
        ({"mode": "linear", "start": 1, "end": 11}, 0.6),
        ({"mode": "exponential", "density": 0.1}, np.exp(-0.5)),
        ({"mode": "exponential_squared", "density": 0.1}, np.exp(-0.25)),
    ],
)
@pytest.mark.parametrize("settings", [{}, {"fuse_passes": False}, {"rendering_path": "deferred"}], ids=str)
def test_fog_is_added_once(daemon, fog, left, settings):
    image = daemon.render(lit_wall("Lambert", LIGHTS, fog=fog | {"color": [0.2, 0.4, 0.6]}, **settings))
    assert_color(image, lit("Lambert", LIGHTS) * left + np.array([0.2, 0.4, 0.6]) * (1 - left))

"""The built-in programs beyond the textbook models, each against its formula."""
import numpy as np
import pytest
from pictures import (ball, ball_normals, bilinear, direction_cube, dot, mix, nearest, pixel_grid, random_texels,
                      smoothstep, texture, wall_uvs)
from scenes import SIDE, assert_color, directional, flat_view, paint, pixel_centres, unit, wall

EYE = np.array([0, 0, 1])
TO_LIGHT = unit([1, 2, 2])
SUN = directional(-TO_LIGHT)
ALBEDO = np.array([0.8, 0.6, 0.4])
TEXELS = random_texels(8, 8)
BACKDROP = random_texels(SIDE, SIDE, seed=2)
PATHS = ["forward", "deferred", "prepass"]


def on_ball(daemon, material, lights=(SUN,), **sections):
    """The pixels inside a ball, and their normals."""
    inside, normals = ball_normals()
    return daemon.render(flat_view([ball(material)], lights, **sections))[inside], normals


def on_wall(daemon, material, time=0, textures=None, lights=(), **sections):
    textures = {"texels": texture(TEXELS)} | (textures or {})
    return daemon.render(flat_view([wall(material)], lights, settings={"time": time}, textures=textures, **sections))


def mirrored(normals):
    return 2 * dot(normals, EYE) * normals - EYE


def diffuse(normals):
    return np.maximum(dot(normals, TO_LIGHT), 0)


def sky(directions):
    return unit(directions) / 2 + 0.5


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("shader, properties", [
    ("Ramp", {"_RampTex": "ramp"}),
    ("Toon", {"_Ramp": "ramp", "_SpecularScale": 0}),
])
def test_ramps_are_read_at_half_lambert(daemon, shader, properties, path):
    ramp = np.array([[[0, 0, 0.4], [0.6, 0.2, 0.2], [1, 1, 0.8]]])
    material = paint(shader, _Color=list(ALBEDO), **properties)
    pixels, normals = on_ball(daemon, material, textures={"ramp": texture(ramp, "bilinear")},
                              settings={"rendering_path": path})
    half_lambert = dot(normals, TO_LIGHT)[:, 0] / 2 + 0.5
    assert_color(pixels, ALBEDO * bilinear(ramp, 3 * half_lambert - 0.5, 0 * half_lambert), 2)


def with_cube(daemon, shader, path="forward", **properties):
    material = paint(shader, _Color=list(ALBEDO), _Cubemap="sky", **properties)
    return on_ball(daemon, material, textures=direction_cube(), settings={"ambient": [0.1] * 3, "rendering_path": path})


@pytest.mark.parametrize("path", PATHS)
def test_reflection(daemon, path):
    pixels, normals = with_cube(daemon, "Reflection", path, _ReflectAmount=0.6, _ReflectColor=[1, 0.5, 1])
    assert_color(pixels, 0.1 * ALBEDO + mix(ALBEDO * diffuse(normals), sky(mirrored(normals)) * (1, 0.5, 1), 0.6), 3)


def test_refraction(daemon):
    pixels, normals = with_cube(daemon, "Refraction", _RefractAmount=0.7, _RefractRatio=0.6)
    cosine = dot(normals, EYE)
    bent = -0.6 * EYE + (0.6 * cosine - np.sqrt(1 - 0.36 * (1 - cosine ** 2))) * normals
    assert_color(pixels, 0.1 * ALBEDO + mix(ALBEDO * diffuse(normals), sky(bent), 0.7), 3)


def test_fresnel(daemon):
    pixels, normals = with_cube(daemon, "Fresnel", _FresnelScale=0.2)
    amount = 0.2 + 0.8 * (1 - dot(normals, EYE)) ** 5
    assert_color(pixels, 0.1 * ALBEDO + mix(ALBEDO * diffuse(normals), sky(mirrored(normals)), amount), 3)


def test_reflection_without_a_cubemap_shows_the_skybox(daemon):
    pixels, normals = on_ball(daemon, paint("Reflection"), textures=direction_cube(), settings={"skybox": "sky"})
    assert_color(pixels, sky(mirrored(normals)), 4)


@pytest.mark.parametrize("space", ["gamma", "linear"])
@pytest.mark.parametrize("rotation", [0, 90])
def test_skybox_follows_the_pixels_ray(daemon, rotation, space):
    material = paint("Skybox", _Cubemap="sky", _Rotation=rotation)
    image = daemon.render(flat_view([wall(material)], textures=direction_cube(), settings={"color_space": space}))
    rays = pixel_centres() * np.tan(np.radians(30)) - EYE
    # A quarter turn about +Y brings what lay along +X round to -Z.
    turned = rays[..., ::-1] * (-1, 1, 1) if rotation else rays
    assert_color(image, sky(turned), 2)


def test_skybox_tint_and_exposure_and_what_covers_it(daemon):
    material = paint("Skybox", _Cubemap="white", _Tint=[0.5, 0.25, 1], _Exposure=0.4)
    image = daemon.render(flat_view([wall(material, 2), wall(paint("Unlit"), scale=1)]))
    assert_color(image[2, 2], (0.4, 0.2, 0.8))
    assert_color(image[20, 20], (1, 1, 1))


def over_backdrop(daemon, material, textures, **sections):
    objects = [wall(material, 1), wall(paint("Unlit", _MainTex="backdrop"))]
    return daemon.render(flat_view(objects, textures={"backdrop": texture(BACKDROP)} | textures, **sections))


def test_glass_shifts_the_grab_in_texels(daemon):
    material = paint("Glass", _BumpMap="tilt", _Distortion=5, _RefractAmount=0.75, _Cubemap="sky", _MainTex="tint")
    textures = direction_cube() | {"tilt": texture([[[0.8, 0.6, 1]]]), "tint": texture([[ALBEDO]])}
    x, y = pixel_grid()
    reflection = sky(mirrored(np.array([0.6, 0.2, np.sqrt(0.6)]))) * ALBEDO
    assert_color(over_backdrop(daemon, material, textures), mix(reflection, bilinear(BACKDROP, x + 3, y - 1), 0.75), 2)


def test_glass_bulges_like_a_lens(daemon):
    inside, normals = ball_normals()
    slope = np.stack([*pixel_grid(), np.zeros((SIDE, SIDE))], axis=-1) * 6 / 255
    objects = [ball(paint("Glass", _Bulge=8)), wall(paint("Unlit", _MainTex="slope"), -2)]
    image = daemon.render(flat_view(objects, textures={"slope": texture(slope)}))
    assert_color(image[inside], slope[inside] + normals * (-8, 8, 0) * 6 / 255)


def test_glass_leaves_a_transparent_background_mostly_clear(daemon):
    objects = [wall(paint("Glass"), 1), wall(paint("Unlit", _Color="#f00"), scale=1)]
    image = daemon.render(flat_view(objects, output={"background": "transparent"}))
    assert_color(image[20, 20], (1, 0, 0, 1))
    assert image[2, 2, 3] == 64


def test_water(daemon):
    waves = np.round(255 * (0.5 + 0.68 * (random_texels(4, 4, seed=5) - 0.5))) / 255
    material = paint("Water", _WaveMap="waves", _WaveXSpeed=0.05, _WaveYSpeed=0.1, _Distortion=6, _Cubemap="sky",
                     _Color=list(ALBEDO))
    image = over_backdrop(daemon, material, direction_cube() | {"waves": texture(waves)}, settings={"time": 2})
    (u, v), (x, y) = wall_uvs(), pixel_grid()
    tilts = [2 * nearest(waves, u + 0.1 * way, v + 0.2 * way)[..., :2] - 1 for way in (1, -1)]
    normals = unit(sum(np.concatenate([tilt, np.sqrt(1 - dot(tilt, tilt))], axis=-1) for tilt in tilts))
    below = bilinear(BACKDROP, x + 6 * normals[..., 0], y - 6 * normals[..., 1])
    assert_color(image, mix(below, sky(mirrored(normals)) * ALBEDO, (1 - dot(normals, EYE)) ** 4), 2)


def test_mirror_flips_its_texture(daemon):
    u, v = wall_uvs()
    assert_color(on_wall(daemon, paint("Mirror", _MainTex="texels")), nearest(TEXELS, 1 - u, v))


def test_mirror_stays_out_of_its_own_camera(daemon):
    view = {"camera": {"position": [0, 0, 9], "ortho_size": 1}, "width": SIDE, "height": SIDE, "filter": "point"}
    objects = [wall(paint("Mirror", _MainTex="view"), 1), wall(paint("Unlit", _MainTex="backdrop"))]
    textures = {"backdrop": texture(BACKDROP), "view": view}
    assert_color(daemon.render(flat_view(objects, textures=textures)), BACKDROP[:, ::-1])


@pytest.mark.parametrize("time, column, row", [(0, 0, 0), (0.35, 3, 0), (0.7, 3, 1), (0.9, 1, 0), (-0.05, 3, 1)])
def test_flipbook_plays_rows_from_the_top(daemon, time, column, row):
    material = paint("Flipbook", _MainTex="texels", _HorizontalAmount=4, _VerticalAmount=2, _Speed=10)
    u, v = wall_uvs()
    assert_color(on_wall(daemon, material, time), nearest(TEXELS, (u + column) / 4, (v + row) / 2))


def test_scroll(daemon):
    detail = random_texels(4, 4, 4, seed=4)
    material = paint("Scroll", _MainTex="texels", _DetailTex="detail", _ScrollX=0.1, _Scroll2X=0.45, _Multiplier=0.8)
    u, v = wall_uvs()
    near = nearest(detail, u + 1.35, v)
    assert_color(on_wall(daemon, material, 3, {"detail": texture(detail)}),
                 0.8 * mix(nearest(TEXELS, u + 0.3, v), near[..., :3], near[..., 3:]))


def test_river_swings_and_flows(daemon):
    material = paint("River", _MainTex="texels", _Magnitude=0.25, _Frequency=np.pi / 4, _InvWaveLength=0, _Speed=0.1)
    u, v = wall_uvs()
    assert_color(on_wall(daemon, material, 2), nearest(TEXELS, u - 0.25, v + 0.2) * (u > 0.25)[..., None])


def test_river_wave_runs_along_the_mesh(daemon):
    image = on_wall(daemon, paint("River", _Magnitude=0.2, _InvWaveLength=np.pi / 2))
    # The corners at (-0.5, -0.5) and (0.5, 0.5) swing outwards, and the other two stay.
    assert_color(image, (1, 1, 1))
    image = on_wall(daemon, paint("River", _Magnitude=-0.21, _InvWaveLength=np.pi / 2))
    u, v = wall_uvs()
    assert ((image[..., 0] > 0) == ((u > 0.21 * v) & (u < 1 - 0.21 * (1 - v)))).all()


@pytest.mark.parametrize("shader, properties, height", [
    ("Billboard", {}, 1),
    ("Billboard", {"_VerticalBillboarding": 0}, 0.5),
    ("Tree/Billboard", {}, 0.5),
    ("Grass/Billboard", {"_WaveAndDistance": [0, 0, 0, 0]}, 0.5),
])
def test_billboards_face_the_camera(daemon, shader, properties, height):
    material = paint(shader, _MainTex="texels", **properties)
    scene = flat_view([wall(material, scale=[2, 1.6, 1], rotation=[0, 200, 0])], textures={"texels": texture(TEXELS)},
                      settings={"ambient": "#fff"})
    scene["camera"]["position"] = [3, 5 * np.sqrt(3), 4]
    u, v = wall_uvs()
    v = (v - 0.5) / (0.8 * height) + 0.5
    assert_color(daemon.render(scene), nearest(TEXELS, u, v) * ((v > 0) & (v < 1))[..., None])


def test_halo(daemon):
    radius = np.linalg.norm(pixel_centres(), axis=-1, keepdims=True)
    image = on_wall(daemon, paint("Halo", _Color=list(ALBEDO), _Falloff=1.5), output={"background": [0.2] * 3})
    assert_color(image, 0.2 + ALBEDO * np.maximum(1 - radius, 0) ** 1.5)


def test_flare_is_drawn_over_nearer_things(daemon):
    objects = [wall(paint("Flare", _Rays=4, _Falloff=1)), wall(paint("Unlit", _Color="#000"), 1)]
    x, y, _ = np.moveaxis(abs(pixel_centres()), -1, 0)
    radius = np.hypot(x, y)
    fade, arc = np.maximum(1 - radius, 0), radius * np.arctan2(np.minimum(x, y), np.maximum(x, y))
    glow = mix(fade ** 3, 1, fade * np.maximum(1 - 20 * arc, 0) ** 2)
    assert_color(daemon.render(flat_view(objects)), glow[..., None] * np.ones(3))


def test_toon_has_three_bands_and_a_sharp_highlight(daemon):
    pixels, normals = on_ball(daemon, paint("Toon", _Color=[0.8, 0, 0], _Specular="#0f0", _SpecularScale=0.1))
    level, shine = dot(normals, TO_LIGHT)[:, 0] / 2 + 0.5, dot(normals, unit(TO_LIGHT + EYE))[:, 0]
    for low, high, tone in (0, 0.48, 0.3), (0.56, 0.73, 0.65), (0.81, 1, 1):
        assert_color(pixels[(level > low) & (level < high), :1], [0.8 * tone])
    assert (pixels[shine > 0.98, 1] == 255).all() and (pixels[shine < 0.6, 1] == 0).all()


@pytest.mark.parametrize("shader", ["Toon", "Hatching"])
def test_outline_width(daemon, shader):
    material = paint(shader, _Outline=0.3, _OutlineColor="#f00")
    image = daemon.render(flat_view([ball(material, scale=1)], output={"background": "#00f"}))
    radius, reach = np.linalg.norm(pixel_centres(), axis=-1), 0.5 + 0.3 / np.hypot(1, 0.5)
    assert_color(image[radius < 0.49], (0, 0, 0))
    assert_color(image[(radius > 0.51) & (radius < reach - 0.01)], (1, 0, 0))
    assert_color(image[radius > reach + 0.01], (0, 0, 1))


def test_hatching_blends_its_tones(daemon):
    greys = [0.9, 0.6, 0.7, 0.4, 0.3, 0.1]
    textures = {f"tone{i}": texture([[[grey] * 3]]) for i, grey in enumerate(greys)}
    material = paint("Hatching", _Color=list(ALBEDO), **{f"_Hatch{i}": f"tone{i}" for i in range(6)})
    pixels, normals = on_ball(daemon, material, textures=textures)
    assert_color(pixels, ALBEDO * np.interp(7 * diffuse(normals), range(7), greys[::-1] + [1]), 3)


def test_ruled_hatching_darkens_away_from_the_light(daemon):
    tones = [on_wall(daemon, paint("Hatching"), lights=[directional([0, -np.sqrt(1 - cosine ** 2), -cosine])])[..., 0]
             for cosine in np.arange(7) / 7]
    assert (np.diff([tone.mean() for tone in tones]) > 5).all() and tones[6].min() >= 254
    # The lightest tone has a line one pixel wide in every eight.
    assert tones[5].mean() == pytest.approx(255 * 7 / 8, abs=2)


def test_dissolve(daemon):
    material = paint("Dissolve", _Color=list(ALBEDO), _BurnMap="texels", _BurnAmount=0.3, _LineWidth=0.4,
                     _BurnFirstColor=[1, 0.9, 0], _BurnSecondColor=[0.9, 0, 0.8])
    left = nearest(TEXELS, *wall_uvs())[..., :1] - 0.3
    heat = 1 - smoothstep(0, 0.4, left)
    expected = mix(ALBEDO * diffuse(EYE), mix((1, 0.9, 0), (0.9, 0, 0.8), heat) ** 5, heat)
    assert_color(on_wall(daemon, material, lights=[SUN], output={"background": "#00f"}),
                 np.where(left < 0, (0, 0, 1), expected))


def test_dissolve_burns_from_nothing_to_all_without_a_map(daemon):
    left = [(on_wall(daemon, paint("Dissolve", _BurnAmount=amount), lights=[SUN])[..., 0] > 0).mean()
            for amount in (0, 0.5, 1)]
    assert left == [1, pytest.approx(0.5, abs=0.1), 0]


def test_bark(daemon):
    material = paint("Tree/Bark", _Color=list(ALBEDO), _AO=1.2, _GlossMap="white", _Shininess=0.125)
    pixels, normals = on_ball(daemon, material)
    shine = 0.5 * np.maximum(dot(normals, unit(TO_LIGHT + EYE)), 0) ** 16
    assert_color(pixels, ALBEDO * diffuse(normals) * (0.325 + 0.35) + shine, 2)


def test_leaves(daemon):
    to_light = unit([2, 1, -2])
    material = paint("Tree/Leaves", _Color=list(ALBEDO), _TranslucencyMap="white", _TranslucencyColor=[0.1, 0.4, 0])
    pixels, normals = on_ball(daemon, material, [directional(-to_light)])
    facing = dot(normals, to_light)
    through = 2 * mix(np.maximum(-facing, 0), -to_light[2], 0.7) * (0.1, 0.4, 0)
    assert_color(pixels, ALBEDO * (np.maximum(0.45 * facing + 0.2, 0) + 0.35 + through), 2)


@pytest.mark.parametrize("shader", ["Tree/Bark", "Tree/Leaves"])
def test_trees_sway_by_height_squared(daemon, shader):
    material = paint(shader, _Emission="#fff", _Sway=0.21, _SwaySpeed=np.pi / 2, _RootHeight=-1)
    x, y, _ = np.moveaxis(pixel_centres(), -1, 0)
    assert ((on_wall(daemon, material, 1)[..., 0] > 0) == (x > -1 + 0.21 * 4 * (y + 1) / 2)).all()


def test_grass_waves_at_its_top_and_takes_the_gusts_tint(daemon):
    material = paint("Grass", _Color=[0.5] * 3, _WaveAndDistance=[0.1, 0, 4, 0], _WaveSpeed=0.05)
    image = on_wall(daemon, material, 1, lights=[directional([0, 0, 1])])
    y = 6.408849 * (0.15 * np.array([1.2, 2, 1.6, 4.8]) % 1) - np.pi
    gusts = (y - 0.16161616 * y ** 3 + 0.0083333 * y ** 5 - 0.00019841 * y ** 7) ** 4
    push = -16 * gusts @ (0.024, 0.04, -0.12, 0.096)
    upright_x = pixel_centres()[..., 0] - push * (1 - wall_uvs()[1])
    assert abs(push) > 0.3
    assert_color(image[abs(upright_x) > 1.001], (0, 0, 0))
    assert_color(image[abs(upright_x) < 0.999], mix(0.5, (0.7, 0.6, 0.5), 0.7 * gusts @ unit([1, 1, 0.4, 0.2])))


def test_grass_blades_and_distance(daemon):
    def cover(distance_squared):
        material = paint("Grass", _Emission="#fff", _Blades=1, _WaveAndDistance=[0, 0, 0, distance_squared])
        return (on_wall(daemon, material)[..., 0] > 0).mean()
    assert [cover(0), cover(40), cover(30)] == [pytest.approx(0.5, abs=0.02)] * 2 + [0]


@pytest.mark.parametrize("space", ["gamma", "linear"])
def test_depth_normals(daemon, space):
    pixels, normals = on_ball(daemon, paint("DepthNormals"), settings={"color_space": space})
    encoded = 0.5 + 0.5 * normals[:, :2] / (1.7777 * (normals[:, 2:] + 1))
    assert_color(pixels, np.hstack([encoded, (5 - normals[:, 2:]) / 20]))


@pytest.mark.parametrize("shader, render_type, queue", [
    ("Skybox", "Background", 1000), ("Tree/Bark", "TreeOpaque", 2000), ("Grass", "Grass", 2200),
    ("Grass/Billboard", "GrassBillboard", 2200), ("Tree/Leaves", "TreeTransparentCutout", 2450),
    ("Tree/Billboard", "TreeBillboard", 2900), ("Billboard", "Transparent", 3000), ("Glass", "Opaque", 3000),
    ("Halo", "Overlay", 4000), ("Flare", "Overlay", 4000),
])
def test_default_tags(daemon, shader, render_type, queue):
    draw = daemon.explain(flat_view([wall(paint(shader))]))["draws"][-1]
    assert (draw["render_type"], draw["queue"]) == (render_type, queue)

"""The Standard shader against the formulas of glTF and its extensions."""
import numpy as np
import pytest
from harness import multipart
from scenes import (SIDE, assert_color, directional, flat_view, paint, pixel_centres, srgb_decode, srgb_encode, unit,
                    wall)

TOWARD_EYE = np.array([0, 0, 1.0])
BASE = np.array([0.9, 0.6, 0.3])


def dot(a, b):
    return np.sum(a * b, axis=-1, keepdims=True)


def ggx(roughness, normal, light, view):
    a2, half = roughness ** 4, unit(light + view)
    nl, nv, nh = np.maximum(dot(normal, light), 0), dot(normal, view), dot(normal, half)
    masking = nl * np.sqrt(nv ** 2 * (1 - a2) + a2) + nv * np.sqrt(nl ** 2 * (1 - a2) + a2)
    return a2 / (np.pi * (nh ** 2 * (a2 - 1) + 1) ** 2) * 0.5 / masking


def charlie(roughness, normal, light, view):
    k, nl, nv = roughness ** -2, np.maximum(dot(normal, light), 0), dot(normal, view)
    sine_squared = np.maximum(1 - dot(normal, unit(light + view)) ** 2, 0)
    return (2 + k) * sine_squared ** (k / 2) / (2 * np.pi) / (4 * (nl + nv - nl * nv))


def schlick(f0, cosine):
    return f0 + (1 - f0) * (1 - cosine) ** 5


def brdf(normal, light, view, _Metallic=0, _Roughness=0.5, _IOR=1.5, _SpecularFactor=1, _SpecularColor=(1, 1, 1),
         _Clearcoat=0, _ClearcoatRoughness=0.5):
    cosine, lobe = dot(view, unit(light + view)), ggx(_Roughness, normal, light, view)
    fresnel = _SpecularFactor * schlick(((_IOR - 1) / (_IOR + 1)) ** 2 * np.array(_SpecularColor), cosine)
    dielectric = (1 - fresnel.max(axis=-1, keepdims=True)) * BASE / np.pi + fresnel * lobe
    under = dielectric * (1 - _Metallic) + schlick(BASE, cosine) * lobe * _Metallic
    coat = _Clearcoat * schlick(0.04, dot(normal, view))
    return under * (1 - coat) + coat * ggx(_ClearcoatRoughness, normal, light, view)


def tilted(material, degrees):
    """A wall turned about Y, and its normal."""
    angle = np.radians(degrees)
    return wall(material, rotation=[0, degrees, 0], scale=8), np.array([np.sin(angle), 0, np.cos(angle)])


@pytest.mark.parametrize("properties", [
    {},
    {"_Metallic": 1, "_Roughness": 0.6},
    {"_Metallic": 0.4, "_Roughness": 0.3},
    {"_Roughness": 0.25, "_IOR": 2, "_SpecularFactor": 0.6, "_SpecularColor": [1, 0.5, 0.2]},
    {"_Roughness": 0.9, "_Clearcoat": 0.8, "_ClearcoatRoughness": 0.3},
], ids=str)
@pytest.mark.parametrize("path", ["forward", "deferred"])
def test_a_light_follows_the_brdf(daemon, properties, path):
    place = np.array([0.2, 0.1, 0.6])
    lamp = {"type": "point", "position": place.tolist(), "range": 10000, "intensity": 0.7}
    scene = flat_view([wall(paint("Standard", _Color=BASE.tolist(), **properties))], [lamp],
                      settings={"rendering_path": path})
    light = unit(place - pixel_centres())
    expected = brdf(TOWARD_EYE, light, TOWARD_EYE, **properties) * np.pi * 0.7 * dot(TOWARD_EYE, light)
    assert_color(daemon.render(scene), expected)


@pytest.mark.parametrize("degrees", [65, 180 + 65])
def test_grazing_light_on_either_face(daemon, degrees):
    surface, normal = tilted(paint("Standard", _Color=BASE.tolist(), state={"cull": "Off"}), degrees)
    normal, light = normal * np.sign(normal[2]), unit([1, 0.1, -0.8])
    expected = brdf(normal, light, TOWARD_EYE) * np.pi * dot(normal, light)
    assert_color(daemon.render(flat_view([surface], [directional(-light)]))[20, 20], expected)


def texel(*color):
    return {"width": 1, "height": 1, "pixels": [list(color)]}


def test_maps_use_gltf_channels(daemon):
    material = paint("Standard", _Color=BASE.tolist(), _Metallic=1, _Roughness=1, _MetallicRoughnessMap="packed",
                     _OcclusionMap="packed", _OcclusionStrength=0.5, _Emission="#333", _EmissionMap="packed")
    light, packed = unit([0.3, 0, 1]), np.array([0.2, 0.6, 0.4])
    scene = flat_view([wall(material)], [directional(-light, intensity=0.5)], settings={"ambient": "#333"},
                      textures={"packed": texel(*packed)})
    direct = brdf(TOWARD_EYE, light, TOWARD_EYE, 0.4, 0.6) * np.pi * 0.5 * light[2]
    assert_color(daemon.render(scene), direct + 0.2 * BASE * 0.6 + 0.2 * packed)


def test_specular_glossiness(daemon):
    material = paint("Standard", _Color=BASE.tolist(), _SpecularGlossiness=1, _SpecularColor=[0.04, 0.02, 0.01],
                     _Glossiness=0.7)
    light = unit([0.2, 0, 1])
    expected = brdf(TOWARD_EYE, light, TOWARD_EYE, 0, 0.3, _SpecularColor=(1, 0.5, 0.25)) * np.pi * 0.5 * light[2]
    assert_color(daemon.render(flat_view([wall(material)], [directional(-light, intensity=0.5)])), expected)


def test_sheen_in_a_light(daemon):
    material = paint("Standard", _Color="#000", _SpecularFactor=0, _SheenColor=BASE.tolist(), _SheenRoughness=0.6)
    (surface, normal), light = tilted(material, 60), unit([0.2, 0.3, 1])
    expected = BASE * charlie(0.6, normal, light, TOWARD_EYE) * np.pi * dot(normal, light)
    assert_color(daemon.render(flat_view([surface], [directional(-light)]))[20, 20], expected)


@pytest.mark.parametrize("degrees", [0, 30])
def test_anisotropy_stretches_a_highlight(daemon, degrees):
    material = paint("Standard", _Metallic=1, _Roughness=0.4, _Anisotropy=0.7, _AnisotropyRotation=degrees)
    place, angle = np.array([0, 0, 0.6]), np.radians(degrees)
    lamp = {"type": "point", "position": place.tolist(), "range": 10000, "intensity": 0.3}
    frame = np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    light = unit(place - pixel_centres()) @ frame
    alphas = np.array([0.16 + 0.84 * 0.7 ** 2, 0.16, 1])
    slope = unit(light + TOWARD_EYE) / alphas
    masking = light[..., 2:] + np.sqrt(dot(light * alphas, light * alphas))
    expected = 0.5 / (alphas.prod() * dot(slope, slope) ** 2 * masking) * 0.3 * light[..., 2:]
    assert_color(daemon.render(flat_view([wall(material)], [lamp])), expected.repeat(3, axis=-1))


@pytest.mark.parametrize("nanometres, expected", [(0, 0.04), (550 / 8, 0.207), (550 / 4, 0.04)])
def test_a_film_reflects_green_as_airy_says(daemon, nanometres, expected):
    """A film of index 2 on glass: a quarter wave gives ((1.5 - 4) / (1.5 + 4))², and a half wave has no effect."""
    material = paint("Standard", _Color="#000", _Roughness=0, _Iridescence=1, _IridescenceIOR=2,
                     _IridescenceThicknessMax=nanometres)
    green = under_sky(daemon, [wall(material)])[20, 20, 1]
    assert srgb_decode(green / 255) / 0.5 == pytest.approx(expected, abs=0.015)


def radiance_file(gray):
    """A flat Radiance image of values below 1."""
    levels = np.asarray(gray) * 256
    rgbe = np.stack([levels, levels, levels, np.full_like(levels, 128)], axis=-1).astype(np.uint8)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % levels.shape + rgbe.tobytes()


def under_sky(daemon, objects, gray=np.full((2, 4), 0.5), ambient="#000", **environment):
    settings = {"color_space": "linear", "ambient": ambient, "environment": {"source": "sky.hdr"} | environment}
    files = {"sky.hdr": radiance_file(gray)}
    return daemon.post("/v1/render", *multipart(files, flat_view(objects, settings=settings))).image()


def hemisphere_integral(function, view):
    """The integral of function(light) × N·L around the normal +Z."""
    z, around = np.meshgrid((np.arange(500) + 0.5) / 500, (np.arange(500) + 0.5) * 2 * np.pi / 500)
    radius = np.sqrt(1 - z * z)
    light = np.stack([radius * np.cos(around), radius * np.sin(around), z], axis=-1)
    return 2 * np.pi * np.mean(function(TOWARD_EYE, light, view) * z[..., None])


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_a_white_ball_vanishes_in_an_even_sky(daemon, metallic, roughness):
    ball = {"mesh": "sphere", "scale": 2, "material": paint("Standard", _Metallic=metallic, _Roughness=roughness)}
    inside = np.linalg.norm(pixel_centres(), axis=-1) < 0.97
    assert_color(under_sky(daemon, [ball])[inside], [srgb_encode(0.5)] * 3)


@pytest.mark.parametrize("degrees", [0, 50, 75])
@pytest.mark.parametrize("roughness", [0.35, 0.7, 1])
def test_sky_reflections_are_the_integrals_of_the_lobes(daemon, degrees, roughness):
    half = [srgb_encode(0.5).item()] * 3
    metal, view = tilted(paint("Standard", _Color=half, _Metallic=1, _Roughness=roughness), degrees)
    white = hemisphere_integral(lambda *v: ggx(roughness, *v), view)
    grazing = hemisphere_integral(lambda n, i, o: ggx(roughness, n, i, o) * schlick(0, dot(o, unit(i + o))), view)
    once = (0.5 + max(0.5 - roughness, 0) * schlick(0, view[2])) * (white - grazing) + grazing
    bounced = once / (1 - (0.5 + 0.5 / 21) * (1 - white))
    assert_color(under_sky(daemon, [metal])[20, 20], [srgb_encode(0.5 * bounced)] * 3, 2)

    cloth, _ = tilted(paint("Standard", _Color="#000", _SpecularFactor=0, _SheenColor="#fff", _SheenRoughness=roughness,
                            _Emission="#888"), degrees)
    sheen = hemisphere_integral(lambda *v: charlie(roughness, *v), view)
    assert_color(under_sky(daemon, [cloth])[20, 20], [srgb_encode(0.2462 + 0.5 * sheen)] * 3, 3)


@pytest.mark.parametrize("rotation, expected", [(0, 0.75), (180, 0.25), (90, 0.125), (-90, 0.5)])
def test_a_mirror_shows_the_turned_sky(daemon, rotation, expected):
    """The panorama's eighths run from -X by -Z, +X and +Z. Turning it by 90° brings -X to +Z."""
    sky = np.tile(np.repeat([0.125, 0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 0.125], 4), (16, 1))
    mirror = wall(paint("Standard", _Metallic=1, _Roughness=0))
    assert_color(under_sky(daemon, [mirror], sky, rotation=rotation, intensity=0.5), [srgb_encode(expected / 2)] * 3)


def test_diffuse_light_is_the_cosine_integral_of_the_sky(daemon):
    """One bright quarter of the sky, around +X, which nine harmonics follow poorly."""
    sky = np.tile(np.repeat([0, 0, 0, 0.5, 0.5, 0, 0, 0], 16), (64, 1))
    picture = under_sky(daemon, [wall(paint("Standard", _SpecularFactor=0))], sky)
    assert_color(picture, [srgb_encode(0.5 * (1 - np.sqrt(0.5)) / 2)] * 3, 2)


def test_ambient_light_shows_a_metal_with_or_without_a_sky(daemon):
    metal = wall(paint("Standard", _Color=BASE.tolist(), _Metallic=1))
    assert_color(daemon.render(flat_view([metal], settings={"ambient": "#fff"})), BASE)
    assert_color(under_sky(daemon, [metal], ambient="#fff", intensity=0), BASE)


def test_glass_tints_and_absorbs_what_is_behind(daemon):
    glass = paint("Standard/Transmission", _Color=BASE.tolist(), _Roughness=0, _Thickness=0.5,
                  _AttenuationColor=[0.9, 0.8, 0.7], _AttenuationDistance=0.5)
    picture = daemon.render(flat_view([wall(glass), wall(paint("Unlit", _Color="#ccc"), -2)]))
    assert_color(picture, 0.8 * 0.96 * BASE * np.array([0.9, 0.8, 0.7]) ** 2)


def test_thick_glass_shifts_what_is_behind_by_snells_law(daemon):
    pane, _ = tilted(paint("Standard/Transmission", _Roughness=0, _Thickness=1 / 8), 45)
    right_half = wall(paint("Unlit"), position=[1, 0, -5])
    row = daemon.render(flat_view([pane, right_half]))[20, :, 0]
    shift = np.sin(np.pi / 4 - np.arcsin(np.sin(np.pi / 4) / 1.5))
    assert np.argmax(row > 120) == round((1 + shift) * SIDE / 2)


def test_rough_glass_blurs_what_is_behind(daemon):
    def edge_width(roughness):
        scene = flat_view([wall(paint("Standard/Transmission", _Roughness=roughness)),
                           wall(paint("Unlit"), position=[1, 0, -5])])
        row = daemon.render(scene)[20, :, 0]
        return ((row > 12) & (row < 230)).sum()

    assert edge_width(0) == 0 and 4 <= edge_width(0.5) <= 16


def test_glass_over_nothing_shows_the_sky_and_stays_see_through(daemon):
    settings = {"color_space": "linear", "environment": "sky.hdr"}
    scene = flat_view([wall(paint("Standard/Transmission", _Roughness=0))], settings=settings,
                      output={"background": "transparent"})
    picture = daemon.post("/v1/render", *multipart({"sky.hdr": radiance_file(np.full((2, 4), 0.5))}, scene)).image()
    assert_color(picture, [srgb_encode(0.5)] * 3 + [1 - 0.75 * 0.96])

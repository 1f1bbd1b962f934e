"""What shows through a surface: fog, grabs, transparent backgrounds, mipmaps and the other buffers."""
import numpy as np
import pytest
from pictures import ball, mix
from scenes import SIDE, assert_color, flat_view, paint, unit, wall

FOG = np.array([0.2, 0.8, 0.4])
FAR, NEAR = np.array([0.9, 0.5, 0.3]), np.array([0.4, 0.7, 0.6])
FAR_LEFT, NEAR_LEFT = 0.5, 0.7  # of a colour at z = 0 and at z = 2
WHITE_SKY = {"width": 1, "height": 1, "pixels": ["#fff"]}
TILTED = {"width": 1, "height": 1, "pixels": [[0.8, 0.5, 0.9]]}
MIDDLE = SIDE // 2, SIDE // 2


def in_fog(daemon, material, **sections):
    walls = [wall(paint("Unlit", _Color=list(FAR))), wall(material, 2)]
    return daemon.render(flat_view(walls, settings={"fog": {"color": list(FOG), "start": 0, "end": 10}}, **sections))


def blending(blend, **keys):
    return {"Own": {"tags": {"Queue": "Transparent"},
                    "passes": [{"program": "Unlit", "blend": blend, "zwrite": False} | keys]}}


@pytest.mark.parametrize("amount", [0, 0.5, 1])
def test_glass_is_fogged_and_what_it_shows_is_fogged_once(daemon, amount):
    behind, own = mix(FOG, FAR, FAR_LEFT), mix(FOG, np.ones(3), NEAR_LEFT)
    assert_color(in_fog(daemon, paint("Glass", _RefractAmount=amount, _Cubemap=WHITE_SKY)), mix(own, behind, amount))


def test_a_transmitting_surface_is_fogged(daemon):
    glowing = paint("Standard/Transmission", _Transmission=0, _Emission=list(NEAR))
    assert_color(in_fog(daemon, glowing), mix(FOG, NEAR, NEAR_LEFT))


@pytest.mark.parametrize("blend, neutral, result", [
    ("DstColor Zero", 1, lambda s, d: s * d),
    ("Zero SrcColor", 1, lambda s, d: s * d),
    ("DstColor SrcColor", 0.5, lambda s, d: 2 * s * d),
    ("OneMinusDstColor One", 0, lambda s, d: s * (1 - d) + d),
    ("One OneMinusSrcColor", 0, lambda s, d: s + d * (1 - s)),
    ("One OneMinusSrcAlpha", FOG / 2, lambda s, d: s + d / 2)])
def test_fog_fades_a_pass_to_what_its_blend_ignores(daemon, blend, neutral, result):
    pixels = in_fog(daemon, paint("Own", _Color=[*NEAR, 0.5]), shaders=blending(blend))
    assert_color(pixels, result(mix(neutral * np.ones(3), NEAR, NEAR_LEFT), mix(FOG, FAR, FAR_LEFT)))


@pytest.mark.parametrize("shader, tint", [("Glass", [1, 1, 1]), ("Glass", [1, 0.5, 0.5]), ("Water", [1, 1, 1])])
def test_glass_shows_on_a_transparent_background(daemon, shader, tint):
    pane = wall(paint(shader, _Color=tint, _Cubemap=WHITE_SKY))
    pixels = daemon.render(flat_view([pane], output={"background": "transparent"})) / 255
    alpha = pixels[..., 3:]
    assert_color(255 * alpha, [1 - 0.75 * min(tint)])
    assert_color(255 * (pixels[..., :3] * alpha + 1 - alpha), tint, 2)


@pytest.mark.parametrize("keys, color", [
    ({}, [0.5, 0, 0.5]), ({"mode": "cutout", "_Cutoff": 0.1}, [0, 0, 1]), ({"mode": "transparent"}, [0, 0, 0.5])])
def test_mipmaps_weight_by_alpha_only_where_it_is_coverage(daemon, keys, color):
    texels = {"width": 2, "height": 2, "pixels": ["#ff000000", "#0000ffff", "#0000ffff", "#ff000000"]}
    tiled = paint("Unlit", _MainTex=texels, _MainTex_ST=[512, 512], **keys)
    assert_color(daemon.render(flat_view([wall(tiled)])), color)


HALF_CLEAR = {"width": 2, "height": 1, "filter": "point", "pixels": ["#ffffff00", "#ffffff10"]}


@pytest.mark.parametrize("material, shaders, shows", [
    (paint("Lambert", mode="transparent", _MainTex=HALF_CLEAR), {}, [False, True]),
    (paint("Unlit", mode="additive", _Color="#000"), {}, [False, False]),
    (paint("ShadowCatcher"), {}, [False, False]),
    (paint("Glass"), {}, [True, True]),
    (paint("Own"), blending("DstColor Zero"), [False, False]),
    (paint("Own", _Color="#888"), blending("DstColor Zero"), [True, True]),
    (paint("Own"), blending("Off", color_mask="A"), [False, False])])
def test_only_what_shows_owns_a_buffer(daemon, material, shaders, shows):
    def buffer(name):
        scene = flat_view([wall(paint("Unlit")), wall(material, 2)], shaders=shaders,
                          output={"buffer": name, "format": "rgba"})
        return daemon.post("/v1/render", scene).body

    assert list(np.frombuffer(buffer("id"), "u1")[::4][[5, SIDE - 5]]) == [2 if s else 1 for s in shows]
    assert np.allclose(np.frombuffer(buffer("depth"), "<f4")[[5, SIDE - 5]], [3 if s else 5 for s in shows])


def test_an_invisible_pass_still_masks_a_buffer(daemon):
    mask = wall(paint("Own", render_queue=1999), 2, scale=1)
    masked = wall(paint("Unlit", state={"stencil": {"ref": 1, "comp": "Equal"}}))
    shaders = blending("Zero One", stencil={"ref": 1, "pass": "Replace"})
    ids = daemon.render(flat_view([mask, masked], shaders=shaders, output={"buffer": "id"}))[..., 0]
    assert ids[MIDDLE] == 2 and ids[0, 0] == 0


@pytest.mark.parametrize("shader", ["Lambert", "Unlit", "Glass", "Standard", "Standard/Transmission"])
def test_the_normal_buffer_follows_normal_maps_and_outlines_do_not(daemon, shader):
    normals = daemon.render(flat_view([wall(paint(shader, _BumpMap=TILTED))], output={"buffer": "normal"}))
    assert_color(normals, unit([0.6, 0, 0.8]) / 2 + 0.5)
    rough = wall(paint(shader, render_queue=2000, _BumpMap={"noise": {"normal_map": 20}}))
    assert_color(daemon.render(flat_view([rough], post=[{"effect": "depth_normal_edges", "edges_only": 1}])), [1, 1, 1])


def test_an_outline_is_whole_round_a_cube(daemon):
    toon = paint("Toon", _Outline=0.2, _OutlineColor="#f00")
    cube = ball(toon) | {"mesh": "cube", "scale": 1}
    pixels = daemon.render(flat_view([cube]))
    # Each corner moves by 0.2 × (1, 1) / √3 / √(2/3 + 1/4), which is 2.4 pixels.
    ring = np.zeros((SIDE, SIDE), bool)
    ring[8:32, 8:32] = True
    ring[10:30, 10:30] = False
    assert ((pixels[..., 0] == 255) == ring).all()

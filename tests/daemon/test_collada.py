"""Collada's primitives, materials, transforms, animations, cameras and lights."""
import model_files as m
import numpy as np
import pytest
from harness import multipart
from model_files import SQUARE
from model_views import HALVES, assert_quarters, covered_columns, flat, png, preview
from scenes import assert_color, flat_view, pixel_centres

GAMMA = {"color_space": "gamma"}
FRAME = SQUARE + [(x / 2, y / 2, z) for x, y, z in SQUARE]
SMALL = np.multiply(SQUARE, 0.25)
TEXTURE = '<texture texture="sampler" texcoord="UV"/>'
ORANGE = "<color> 1 0.5 0 1 </color>"


@pytest.mark.parametrize("kind, content", [
    ("polygons", "<ph><p>0 1 2 3</p><h>4 7 6 5</h></ph>"),
    ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>"),
    ("polygons", "<p>0 1 2 3 0 4 7 6 5 4</p>"),
    ("tristrips", "<p>4 0 5 1 6 2</p><p>6 2 7 3 4 0</p>"),
    ("trifans", "<p>0 1 5 4 7 3</p><p>2 3 7 6 5 1</p>"),
])
def test_a_frame_keeps_its_hole(daemon, kind, content):
    picture = flat(daemon, m.collada_with(f"<{kind}>{{input}}{content}</{kind}>", FRAME)).image()
    assert np.array_equal(picture[..., 0] > 0, np.abs(pixel_centres()[..., :2]).max(-1) > 0.5)


def test_an_accessor_skips_parameters_without_a_name(daemon):
    model = m.collada([(9, *p) for p in SMALL], HALVES).replace(b'stride="3">', b'stride="4"><param type="float"/>')
    assert covered_columns(flat(daemon, model)) == [15, 24]


@pytest.mark.parametrize("model, shading, opacity", [
    ("phong", f"<diffuse>{ORANGE}</diffuse>", 1),
    ("lambert", '<diffuse><param ref="orange"/></diffuse>', 1),
    ("constant", f"<emission>{ORANGE}</emission>", 1),
    ("blinn", f"<emission>{ORANGE}</emission>", 1),
    ("phong", f"<diffuse>{ORANGE}</diffuse><transparent><color>1 1 1 0.5</color></transparent>"
              "<transparency><float>0.5</float></transparency>", 0.25),
    ("phong", f'<diffuse>{ORANGE}</diffuse><transparent opaque="RGB_ZERO"><color>0.75 0.75 0.75 1</color>'
              "</transparent>", 0.25),
    ("phong", f"<diffuse>{ORANGE}</diffuse><transparency><float>0</float></transparency>", 1),
    ("phong", f"<diffuse>{TEXTURE}</diffuse>", 1),
    ("constant", f"<emission>{TEXTURE}</emission>", 1),
    ("phong", f"<diffuse>{TEXTURE}</diffuse><transparent>{TEXTURE}</transparent>", 0.4),
], ids=range(10))
def test_shading(daemon, model, shading, opacity):
    reply = flat(daemon, m.shaded_collada(shading, model), {"t.png": png([[(1, 0.5, 0, 0.4)]])}, settings=GAMMA)
    assert_color(reply.image(), np.multiply((1, 0.5, 0), opacity))


def test_a_constant_material_keeps_its_colour_in_a_preview(daemon):
    picture = preview(daemon, m.shaded_collada(f"<emission>{ORANGE}</emission>", "constant")).image()
    assert_color(picture[32, 32], (1, 0.5, 0))


@pytest.mark.parametrize("image", [
    "<init_from>\n  my%20t.png\n</init_from>",
    "<init_from>file:///C:/art/my t.png</init_from>",
    "<init_from><ref>./my t.png</ref></init_from>",
    f'<init_from><hex format="PNG">{m.quarters_png().hex(" ", 16)}</hex></init_from>',
], ids=range(4))
def test_images(daemon, image):
    model = m.shaded_collada(f"<diffuse>{TEXTURE}</diffuse>", image=image)
    assert_quarters(flat(daemon, model, {} if "hex" in image else {"my t.png": m.quarters_png()}))


def test_a_texture_reads_the_uvs_that_it_is_bound_to(daemon):
    model = m.shaded_collada(f'<diffuse>{TEXTURE.replace("UV", "mirrored")}</diffuse>')
    assert_color(flat(daemon, model, {"t.png": m.quarters_png()}).image()[10::20, 10::20], m.QUARTERS[:, ::-1] / 255)


def placed(transforms, libraries=""):
    return m.collada(SMALL, HALVES, libraries=libraries,
                     nodes=f'<node id="n">{transforms}<instance_geometry url="#g"/></node>')


@pytest.mark.parametrize("transforms, columns", [
    ("<scale>2 1 1</scale><translate>0.25 0 0</translate>", [20, 39]),
    ("<rotate>0 0 2 90</rotate><translate>0 0.5 0</translate>", [5, 14]),
    (f"<matrix>{m.words(m.shift_x(0.5))}</matrix>", [25, 34]),
    ("<lookat>0 0 0 0 0 1 0 1 0</lookat><translate>0.5 0 0</translate>", [5, 14]),
    ("<translate>0 -0.125 0</translate><skew>63.435 0 1 0 1 0 0</skew>", [19, 28]),
])
def test_transforms(daemon, transforms, columns):
    assert covered_columns(flat(daemon, placed(transforms))) == columns


def test_instanced_nodes_in_the_files_unit(daemon):
    library = '<library_nodes><node id="part"><instance_geometry url="#g"/></node></library_nodes>'
    nodes = "".join(f'<node><translate>{x} 0 0</translate><instance_node url="#part"/></node>' for x in (-50, 25))
    model = m.collada(100 * SMALL, HALVES, libraries=library, nodes=nodes)
    assert covered_columns(flat(daemon, model.replace(b"<asset>", b'<asset><unit meter="0.01"/>'))) == [5, 29]


def test_a_morph_stands_at_its_weights(daemon):
    target = m.collada_source("q", np.ravel(3 * SMALL), *"XYZ")
    libraries = f"""<library_geometries><geometry id="wide"><mesh>{target}
<vertices><input semantic="POSITION" source="#q"/></vertices></mesh></geometry></library_geometries>
<library_controllers><controller id="c"><morph source="#g">{m.collada_source("t", ["wide"], "T", kind="name")}
{m.collada_source("w", [0.5], "W")}<targets><input semantic="MORPH_TARGET" source="#t"/>
<input semantic="MORPH_WEIGHT" source="#w"/></targets></morph></controller></library_controllers>"""
    model = m.collada(SMALL, HALVES, libraries=libraries, nodes='<node><instance_controller url="#c"/></node>')
    assert covered_columns(flat(daemon, model)) == [10, 29]


def played(daemon, animations, animation=0, clips=""):
    transforms = '<rotate sid="turn">0 0 1 0</rotate><translate sid="move">0.5 0 0</translate>'
    model = placed(transforms, f"<library_animations>{animations}</library_animations>{clips}")
    return covered_columns(flat(daemon, model, settings={"time": 1}, animation=animation))


@pytest.mark.parametrize("animation, columns", [
    (m.collada_animation("a", "n/move.X", [0, 4], [0, 1]), [20, 29]),
    (m.collada_animation("a", "n/move(0)", [0, 4], [0, 1], "STEP"), [15, 24]),
    (m.collada_animation("a", "n/move.X", [0, 2], [0, 0], "BEZIER", ([0, 0, 1.5, 1], [0.5, 1, 2, 0])), [30, 39]),
    (m.collada_animation("a", "n/turn.ANGLE", [0, 2], [0, 360]), [5, 14]),
], ids=["linear", "step", "curve", "whole turn"])
def test_animations(daemon, animation, columns):
    assert played(daemon, animation) == columns


def test_animations_play_together_unless_they_are_alternatives_or_clips(daemon):
    move, back = (m.collada_animation(name, "n/move.X", [0, 4], [0, end]) for name, end in (("move", 1), ("back", -1)))
    assert played(daemon, move + m.collada_animation("turn", "n/turn.ANGLE", [0, 1], [0, 180])) == [10, 19]
    assert [played(daemon, move + back, name) for name in ("move", "back")] == [[20, 29], [10, 19]]
    clip = '<animation_clip name="late" start="2" end="4"><instance_animation url="#move"/></animation_clip>'
    assert played(daemon, move, "late", f"<library_animation_clips>{clip}</library_animation_clips>") == [30, 39]


@pytest.mark.parametrize("lens", [
    "<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio><znear>0.1</znear><zfar>9</zfar></perspective>",
    "<orthographic><xmag>2</xmag><ymag>2</ymag></orthographic>",
], ids=["perspective", "orthographic"])
def test_cameras(daemon, lens):
    camera = f'<camera id="c" name="front"><optics><technique_common>{lens}</technique_common></optics></camera>'
    nodes = '<node><instance_geometry url="#g"/><node><translate>0 0 2</translate><instance_camera url="#c"/></node>'
    model = m.collada(SQUARE, HALVES, libraries=f"<library_cameras>{camera}</library_cameras>", nodes=nodes + "</node>")
    alpha = preview(daemon, model, "camera=front").image()[..., 3]
    assert (alpha[16:48, 16:48] == 255).all() and alpha.astype(bool).sum() == 32 * 32


@pytest.mark.parametrize("kind, terms", [
    ("directional", ""),
    ("point", "<constant_attenuation>0</constant_attenuation><quadratic_attenuation>0.0001</quadratic_attenuation>"),
])
def test_lights(daemon, kind, terms):
    light = f'<light id="l"><technique_common><{kind}><color>1 0.5 0</color>{terms}</{kind}></technique_common></light>'
    nodes = '<node><instance_geometry url="#g"/><node><translate>0 0 100</translate><instance_light url="#l"/></node>'
    model = m.collada(SQUARE, HALVES, libraries=f"<library_lights>{light}</library_lights>", nodes=nodes + "</node>")
    scene = flat_view([{"model": "a.dae", "lights": True, "material": {"shader": "Lambert"}}])
    assert_color(daemon.post("/v1/render", *multipart({"a.dae": model}, scene)).image(), (1, 0.5, 0))

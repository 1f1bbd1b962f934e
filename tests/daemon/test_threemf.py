"""3MF's namespaces, extensions and layers, and what slicers keep in it."""
import model_files as m
import numpy as np
import pytest
from model_files import SQUARE
from model_views import HALVES, assert_refused, covered_columns, flat, png, z_up
from scenes import assert_color

LEFT, RIGHT = (z_up([(x / 4 + shift, y, z) for x, y, z in SQUARE]) for shift in (-0.5, 0.5))
BASES = '<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FF"/></basematerials>'
ADDRESS = "http://schemas.microsoft.com/3dmanufacturing"


def numbered(number, points, keys=""):
    return m.threemf_object(points, HALVES, keys).replace('id="1"', f'id="{number}"', 1)


def assert_warns(reply, word):
    assert [word in warning for warning in reply.warnings()] == [True]


def test_other_namespaces_are_passed_over(daemon):
    foreign = '<v:stack xmlns:v="urn:vendor"><v:vertex x="1"/><object id="1"/></v:stack><m:color xmlns:m="urn:vendor"/>'
    resources = BASES + numbered(1, LEFT, 'pid="2" pindex="1" undeclared:note=""') + foreign
    reply = flat(daemon, m.threemf(resources, '<item objectid="1" xmlns:v="urn:vendor" v:path="C:/a.stl"/>'))
    assert_color(reply.image()[20, 10], (0, 0, 1))
    assert not reply.warnings()


def test_a_required_extension_that_is_not_read_is_named(daemon):
    part = m.threemf_part(numbered(1, LEFT), '<item objectid="1"/>')
    part = part.replace("<model", '<model xmlns:v="urn:volumes" requiredextensions="p v"')
    assert_warns(flat(daemon, m.threemf("", members={"3D/Root.model": part})), "urn:volumes")


def test_a_lattice_is_named_whether_or_not_anything_is_left(daemon):
    lattice = f'<b:beamlattice xmlns:b="{ADDRESS}/beamlattice/2017/02"/></mesh>'
    assert_warns(flat(daemon, m.threemf(numbered(1, LEFT).replace("</mesh>", lattice))), "lattice")
    assert_refused(flat(daemon, m.threemf(m.threemf_object(LEFT, []).replace("</mesh>", lattice))), "lattice")


@pytest.mark.parametrize("operation, last", [("union", 34), ("difference", 14)])
def test_boolean_shapes_are_approximated(daemon, operation, last):
    shape = (f'<object id="1"><booleanshape xmlns="{ADDRESS}/booleanoperations/2023/07" objectid="3" '
             f'operation="{operation}"><boolean objectid="4"/></booleanshape></object>')
    reply = flat(daemon, m.threemf(numbered(3, LEFT) + numbered(4, RIGHT) + shape))
    assert covered_columns(reply) == [5, last]
    assert_warns(reply, "boolean")


VOLUME = '<volume firstid="%d" lastid="%d"><metadata type="volume" key="volume_type" value="%s"/></volume>'
PAIR = '<object id="1"><components><component objectid="3"/><component objectid="4"/></components></object>'
CURA = '<metadatagroup><metadata name="cura:infill_mesh">True</metadata></metadatagroup><mesh>'


@pytest.mark.parametrize("resources, member, settings", [
    (m.threemf_object(LEFT + RIGHT, [*HALVES, *np.add(HALVES, 4)]), "Slic3r_PE_model",
     VOLUME % (0, 1, "ModelPart") + VOLUME % (2, 3, "NegativeVolume")),
    (numbered(3, LEFT) + numbered(4, RIGHT) + PAIR, "model_settings",
     '<part id="3" subtype="normal_part"/><part id="4" subtype="modifier_part"/>'),
    (numbered(3, LEFT) + numbered(4, RIGHT).replace("<mesh>", CURA) + PAIR, "other", ""),
], ids=["prusa", "bambu", "cura"])
def test_a_slicers_unprinted_volumes_are_left_out(daemon, resources, member, settings):
    members = {f"Metadata/{member}.config": f'<config><object id="1">{settings}</object></config>'}
    reply = flat(daemon, m.threemf(resources, members=members))
    assert covered_columns(reply) == [5, 14]
    assert_warns(reply, "negative volumes")


TINT = '<m:colorgroup id="3"><m:color color="#00FF0066"/></m:colorgroup>'
DECAL = ('<m:texture2d id="4" path="/t.png"/><m:texture2dgroup id="3" texid="4"><m:tex2coord u="0" v="0"/>'
         "</m:texture2dgroup>")
LAYERS = '<m:multiproperties id="5" pids="2 3" %s><m:multi pindices="1"/></m:multiproperties>'


@pytest.mark.parametrize("groups, color", [
    ('<m:compositematerials id="5" matid="2" matindices="1 0"><m:composite values="0.2 0.8"/></m:compositematerials>',
     (0.8, 0, 0.2)),
    (TINT + LAYERS % "", (0, 0.4, 0.6)),
    (TINT.replace("00FF00", "FFFF66") + LAYERS % 'blendmethods="multiply"', (0, 0, 0.4)),
    (DECAL + LAYERS % "", (0, 0.4, 0.6)),
], ids=["composite", "mix", "multiply", "decal"])
def test_mixtures_and_layers(daemon, groups, color):
    package = m.threemf(BASES + groups + numbered(1, z_up(SQUARE), 'pid="5" pindex="0"'),
                        members={"t.png": png([[(0, 1, 0, 0.4)]])})
    assert_color(flat(daemon, package, settings={"color_space": "gamma"}).image(), color)


def test_a_missing_entry_costs_only_its_colour(daemon):
    reply = flat(daemon, m.threemf(BASES + numbered(1, LEFT, 'pid="2" pindex="7"')))
    assert covered_columns(reply) == [5, 14]
    assert_warns(reply, "no entry 7")

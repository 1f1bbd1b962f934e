"""Small OBJ, STL, PLY, OFF, Collada and 3MF files, from the writers that the daemon's tests use."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "daemon"))
import model_files as m  # noqa: E402

COMB = [(i, i % 2 * 3 + 1, 0) for i in range(9)] + [(8, 0, 0), (4, 0, 0), (0, 0, 0)]
LIBRARY = b"""# Blender
newmtl wall
Kd 0.5
Ks xyz 1 1 1
Ke 0,5 0 0
Ns 10
d -halo 0.5
Tr 0.5
Pr 1
map_Kd -o 1 2 -s 2 2 1 -clamp on "a b.png" # note
map_d -imfchan r -mm 0 1 a.png
map_Ns a.png
bump a.png -bm 2
"""
TEXTURE = '<texture texture="sampler" texcoord="mirrored"><extra><repeatU>2</repeatU></extra></texture>'


def obj():
    yield "concave", m.obj(COMB, [range(len(COMB))])
    yield "materials", m.textured_obj("a.mtl b.mtl") + b"\0" + LIBRARY
    yield "elements", m.obj([(*p, 255, 0, 0) for p in m.WEDGE]) + (
        b"# Faces: 4\n#MRGB ffff0000\nvn 0 0 1\nvt .5\no a\ng b\n"
        b"f -1//1 -2//1 \\\n-3/1/1\nl 1 2 3\np 4\ncstype bspline\n")
    yield "cloud", m.obj(faces=[])


def stl():
    yield "text", m.text_stl()
    yield "wide", m.text_stl().decode().encode("utf-16")
    yield "binary", m.binary_stl(attribute=0x8123)
    yield "materialise", m.binary_stl(header=b"COLOR=abcd", attribute=31)


def ply():
    yield "text", m.ply(COMB, [range(len(COMB))], vertex_color=(1, 2, 3), face_color=(4, 5, 6))
    yield "textured", m.ply(m.SQUARE, [range(4)], "<", texture="t.png")
    yield "cloud", m.ply(faces=[], order=">", real="double")
    yield "strips", m.ply(faces=[(0, 1, 2, -1, 1, 2, 3)]).replace(b"face", b"tristrips")


def off():
    yield "concave", m.off(COMB, [range(len(COMB))], face_suffix="255 0 0")
    yield "attributes", m.off([(*p, 0, 0, 1, 1, 0, 0, 1, 0.5, 0.5) for p in m.WEDGE], keyword="STCNOFF\n")


def collada():
    yield "primitives", m.collada_with(
        "<polygons>{input}<ph><p>0 11 10 9 8 7 1</p><h>2 4 6</h></ph></polygons><tristrips>{input}<p>0 1 2 3</p>"
        "</tristrips><polylist>{input}<vcount>5</vcount><p>0 2 4 3 1</p></polylist><lines>{input}<p>0 1</p></lines>",
        COMB)
    yield "maps", m.shaded_collada(f'<diffuse>{TEXTURE}</diffuse><transparent opaque="RGB_ZERO">{TEXTURE}</transparent>'
                                   '<emission><param ref="orange"/></emission>', extra=f"<bump>{TEXTURE}</bump>",
                                   image="<init_from><hex>89 50</hex></init_from>")
    yield "skin", m.skinned_collada(m.WEDGE, m.WEDGE_FACES, 0, 1)
    animations = (m.collada_animation("a", "n/r.ANGLE", [0, 1], [0, 90], "BEZIER", ([0, 0, 1, 1], [0, 1, 1, 0]))
                  + m.collada_animation("b", "n/t(1)", [0, 1], [0, 1], "STEP"))
    libraries = f"""<library_animations>{animations}</library_animations><library_animation_clips>
<animation_clip start="0" end="2"><instance_animation url="#a"/><instance_animation url="#b"/></animation_clip>
</library_animation_clips><controller id="c"><morph source="#g">{m.collada_source("t", ["g"], "T", kind="name")}
<targets><input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#a-OUTPUT"/></targets>
</morph></controller><camera id="e"><optics><technique_common><perspective><xfov>40</xfov></perspective>
</technique_common></optics></camera><light id="l"><technique_common><spot><color>1 1 1</color></spot>
</technique_common></light>"""
    yield "scene", m.collada(libraries=libraries, nodes="""<node id="n"><rotate sid="r">0 1 0 0</rotate>
<translate sid="t">0 0 0</translate><lookat>0 0 1 0 0 0 0 1 0</lookat><skew>9 0 1 0 1 0 0</skew><scale>1 2 -3</scale>
<instance_controller url="#c"/><instance_camera url="#e"/><instance_light url="#l"/></node><instance_node url="#n"/>""")


def threemf():
    groups = """<basematerials id="2"><base displaycolor="#FF000080"/></basematerials>
<m:compositematerials id="6" matid="2" matindices="0"><m:composite values="1"/></m:compositematerials>
<m:texture2d id="4" path="/t.png"/><m:texture2dgroup id="3" texid="4"><m:tex2coord u="0" v="0"/></m:texture2dgroup>
<m:multiproperties id="5" pids="6 2 3" blendmethods="multiply mix"><m:multi pindices="0 0"/></m:multiproperties>
<object id="7"><components><component objectid="1" p:path="/3D/a.model" transform="1 0 0 0 1 0 0 0 1 0 0 0"/>
<component objectid="1"/></components></object>"""
    root = m.threemf_part(groups + m.threemf_object(keys='pid="5" pindex="0"'), '<item objectid="7"/>')
    settings = ('<config><object id="1"><volume firstid="1" lastid="2"><metadata key="modifier" value="1"/></volume>'
                '</object><object id="7"><part id="1" subtype="negative_part"/></object></config>')
    members = [root.replace("<model", '<model requiredextensions="p"'), settings,
               m.threemf_part(m.threemf_object()), "x"]
    yield "members", "\0".join(members).encode()
    yield "package", m.threemf(m.threemf_object())

"""Writers of small models in the imported formats."""
import io
import struct
import zipfile

import numpy as np
from PIL import Image

SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
SQUARE_UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]
# No two views of it are alike.
WEDGE = [(0, 0, 0), (1, 0, 0), (0, 0.75, 0), (0.125, 0.25, 0.5)]
WEDGE_FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)


def quarters_png():
    file = io.BytesIO()
    Image.fromarray(QUARTERS.repeat(8, 0).repeat(8, 1)).save(file, "PNG")
    return file.getvalue()


def words(*rows):
    return " ".join(str(value) for row in rows for value in row)


def obj(points=WEDGE, faces=WEDGE_FACES, first=1):
    lines = [f"v {words(p)}" for p in points] + [f"f {words(i + first for i in face)}" for face in faces]
    return "\n".join(lines).encode() + b"\n"


def textured_obj(library="a.mtl", material="wall"):
    uvs = "".join(f"vt {words(uv)}\n" for uv in SQUARE_UVS)
    return f"mtllib {library}\n{uvs}".encode() + obj(SQUARE, []) + f"usemtl {material}\nf 1/1 2/2 3/3 4/4\n".encode()


def binary_stl(points=WEDGE, faces=WEDGE_FACES, header=b"", count=None, normal=(0, 0, 0), attribute=0):
    facets = [struct.pack("<12fH", *normal, *(c for i in face for c in points[i]), attribute) for face in faces]
    return header.ljust(80) + struct.pack("<I", len(faces) if count is None else count) + b"".join(facets)


def text_stl(points=WEDGE, faces=WEDGE_FACES):
    facets = [" facet normal 0 0 0\n  outer loop\n" + "".join(f"   vertex {words(points[i])}\n" for i in face)
              + "  endloop\n endfacet\n" for face in faces]
    return f"solid a part\n{''.join(facets)}endsolid a part\n".encode()


def off(points=WEDGE, faces=WEDGE_FACES, keyword="OFF\n", face_suffix=""):
    lines = [words(p) for p in points] + [f"{len(face)} {words(face)} {face_suffix}" for face in faces]
    return f"{keyword}{len(points)} {len(faces)} 0\n".encode() + "\n".join(lines).encode()


def ply(points=WEDGE, faces=WEDGE_FACES, order="", real="float", vertex_color=(), face_color=(), texture=None):
    """`order` is "<" or ">" for a binary file. With a texture, each face has the square's uvs."""
    def colors(color):
        return [f"property uchar {name}" for name, _ in zip(("red", "green", "blue"), color)]

    encoding = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = ["ply", f"format {encoding} 1.0", f"comment TextureFile {texture}" if texture else "comment plain",
              f"element vertex {len(points)}", *(f"property {real} {axis}" for axis in "xyz"), *colors(vertex_color),
              f"element face {len(faces)}", "property list uchar int vertex_indices", *colors(face_color),
              *(["property list uchar float texcoord"] if texture else []), "end_header", ""]
    uvs = [8, *np.ravel(SQUARE_UVS)] if texture else []
    rows = [(f"3{real[0]}{len(vertex_color)}B", [*p, *vertex_color]) for p in points]
    rows += [(f"B{len(f)}i{len(face_color)}B" + "B8f" * bool(texture), [len(f), *f, *face_color, *uvs]) for f in faces]
    body = [struct.pack(order + layout, *row) if order else f"{words(row)}\n".encode() for layout, row in rows]
    return "\n".join(header).encode() + b"".join(body)


def threemf_object(points=WEDGE, faces=WEDGE_FACES, keys="", triangle_keys=lambda face: ""):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}" {triangle_keys((a, b, c))}/>' for a, b, c in faces)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="1" {keys}>{mesh}</object>'


def threemf_part(resources, build=""):
    return ('<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
            'xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" '
            'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">'
            f"<resources>{resources}</resources><build>{build}</build></model>")


def threemf(resources, build='<item objectid="1"/>', members=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", '<Relationships><Relationship Target="/3D/Root.model" Id="a" Type='
                         '"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>')
        for name, content in {"3D/Root.model": threemf_part(resources, build), **(members or {})}.items():
            archive.writestr(name, content)
    return file.getvalue()


def collada_source(name, values, *parameters, kind="float"):
    stride = 16 if kind == "float4x4" else len(parameters)
    array = "Name_array" if kind == "name" else "float_array"
    described = "".join(f'<param name="{parameter}" type="{kind}"/>' for parameter in parameters)
    return (f'<source id="{name}"><{array} id="{name}-a" count="{len(values)}">{words(values)}</{array}>'
            f'<technique_common><accessor source="#{name}-a" count="{len(values) // stride}" stride="{stride}">'
            f"{described}</accessor></technique_common></source>")


def collada(points=WEDGE, faces=WEDGE_FACES, up="Y_UP", libraries="",
            nodes='<node id="n"><instance_geometry url="#g"/></node>'):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>{collada_source("p", np.ravel(points), *"XYZ")}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/><p>{words(*faces)}</p></triangles>
</mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode()


def collada_with(primitives, points, **keys):
    """The primitives' XML has {input} where its vertex input goes."""
    text = collada(points, [], **keys).decode()
    start, end = text.index("<triangles"), text.index("</mesh>")
    vertex = '<input semantic="VERTEX" source="#v" offset="0"/>'
    return (text[:start] + primitives.replace("{input}", vertex) + text[end:]).encode()


def collada_polygons(points, faces):
    lists = f"<vcount>{words(map(len, faces))}</vcount><p>{words(*faces)}</p>"
    return collada_with(f"<polylist>{{input}}{lists}</polylist>", points)


def shaded_collada(shading, model="phong", image="<init_from>t.png</init_from>", extra=""):
    """The square, with two uv sets, of which the second is mirrored. Its texture is the sampler "sampler"."""
    uvs = collada_source("uv", np.ravel(SQUARE_UVS), *"ST")
    inputs = "".join(f'<input semantic="TEXCOORD" source="#uv" offset="{i}" set="{i}"/>' for i in (0, 1))
    libraries = f"""<library_images><image id="image">{image}</image></library_images>
<library_effects><effect id="effect"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<newparam sid="orange"><float4>1 0.5 0 1</float4></newparam>
<technique sid="t"><{model}>{shading}</{model}>{extra}</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#effect"/></material></library_materials>"""
    nodes = """<node><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="slot" target="#m">
<bind_vertex_input semantic="mirrored" input_semantic="TEXCOORD" input_set="1"/>
</instance_material></technique_common></bind_material></instance_geometry></node>"""
    return collada_with(f'{uvs}<polygons material="slot">{{input}}{inputs}<p>0 1 1 0 2 3 3 2</p></polygons>', SQUARE,
                        libraries=libraries, nodes=nodes)


def collada_animation(name, target, times, values, interpolation="LINEAR", tangents=()):
    """Drives one number. The tangents are the keys' ingoing and outgoing control points."""
    sources = {"INPUT": collada_source(f"{name}-INPUT", times, "TIME"),
               "OUTPUT": collada_source(f"{name}-OUTPUT", values, "X"),
               "INTERPOLATION": collada_source(f"{name}-INTERPOLATION", [interpolation] * len(times), "I", kind="name")}
    for semantic, points in zip(("IN_TANGENT", "OUT_TANGENT"), tangents):
        sources[semantic] = collada_source(f"{name}-{semantic}", points, *"XY")
    inputs = "".join(f'<input semantic="{semantic}" source="#{name}-{semantic}"/>' for semantic in sources)
    return (f'<animation id="{name}">{"".join(sources.values())}<sampler id="{name}-s">{inputs}</sampler>'
            f'<channel source="#{name}-s" target="{target}"/></animation>')


def shift_x(distance):
    return [1, 0, 0, distance, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def skinned_collada(points, faces, rest_x, final_x):
    """One bone holds every vertex. It stands at rest_x, and slides from 0 to final_x in two seconds."""
    count = len(points)
    joints = '<input semantic="JOINT" source="#j" offset="0"/>'
    libraries = f"""<library_controllers><controller id="c"><skin source="#g">
{collada_source("j", ["bone"], "JOINT", kind="name")}{collada_source("w", [1], "WEIGHT")}
{collada_source("i", shift_x(0), "TRANSFORM", kind="float4x4")}
<joints>{joints}<input semantic="INV_BIND_MATRIX" source="#i"/></joints>
<vertex_weights count="{count}">{joints}<input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>{"1 " * count}</vcount><v>{"0 0 " * count}</v></vertex_weights></skin></controller></library_controllers>
<library_animations><animation id="slide" name="slide">{collada_source("t", [0, 2], "TIME")}
{collada_source("o", shift_x(0) + shift_x(final_x), "TRANSFORM", kind="float4x4")}
<sampler id="m"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#o"/></sampler>
<channel source="#m" target="bone/transform"/></animation></library_animations>"""
    nodes = (f'<node id="bone" sid="bone" name="bone" type="JOINT"><matrix sid="transform">{words(shift_x(rest_x))}'
             '</matrix></node><node id="n"><instance_controller url="#c"><skeleton>#bone</skeleton>'
             "</instance_controller></node>")
    return collada(points, faces, libraries=libraries, nodes=nodes)


def fbx(points=WEDGE, faces=WEDGE_FACES, up_axis=1, centimetres=100, embedded=None):
    """With `embedded`, a base64 image, the one face has the square's uvs."""
    def array(name, values):
        return f"{name}: *{len(values)} {{\n a: {','.join(map(str, values))}\n}}"

    indices = [i for face in faces for i in (*face[:-1], ~face[-1])]
    layers = objects = links = ""
    if embedded:
        layers = f"""LayerElementUV: 0 {{
MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"\n{array("UV", np.ravel(SQUARE_UVS))}\n}}
LayerElementMaterial: 0 {{
MappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\n{array("Materials", [0])}\n}}
Layer: 0 {{\nLayerElement: {{\nType: "LayerElementUV"\nTypedIndex: 0\n}}
LayerElement: {{\nType: "LayerElementMaterial"\nTypedIndex: 0\n}}\n}}"""
        objects = f"""Material: 3, "Material::wall", "" {{\nShadingModel: "phong"\n}}
Texture: 4, "Texture::t", "" {{\nRelativeFilename: "..\\art\\t.png"\n}}
Video: 5, "Video::t", "Clip" {{\nRelativeFilename: "..\\art\\t.png"\nContent: ,\n"{embedded}"\n}}"""
        links = 'C: "OO",3,2\nC: "OP",4,3,"DiffuseColor"\nC: "OO",5,4'
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\nProperties70: {{\nP: "UpAxis", "int", "Integer", "",{up_axis}
P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n}}\n}}
Objects: {{\nGeometry: 1, "Geometry::g", "Mesh" {{
{array("Vertices", np.ravel(points))}\n{array("PolygonVertexIndex", indices)}\n{layers}\n}}
Model: 2, "Model::m", "Mesh" {{\nVersion: 232\n}}\n{objects}\n}}
Connections: {{\nC: "OO",2,0\nC: "OO",1,2\n{links}\n}}
""".encode()

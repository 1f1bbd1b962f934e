"""Small files for the importer's readers, from the writers that the daemon's tests use."""
import sys
from pathlib import Path

import numpy as np
from image_seeds import picture

sys.path.append(str(Path(__file__).resolve().parents[1] / "daemon"))
import fbx_files as f  # noqa: E402
import texture_files as t  # noqa: E402

UVS = f.layer("UV", "ByPolygonVertex", "map", UV=np.eye(2), UVIndex=[0, 1, 1, 0])
MOVES = {0: (1, 0, 0), 2: (0, 1, 0)}


def fbx_surfaces():
    image = f.texture("a.png", picture("PNG"), UVSet="map", UVSwap=1, Scaling=(2, 2, 2))
    paint = f.material((1, 0, 0), (f.Thing("LayeredTexture", "", [image, f.texture("b.tga")]), "DiffuseColor"),
                       (image, "Bump"), TransparencyFactor=0.5, **{"Maya|baseColor": (1, 1, 0)})
    shared = f.geometry(UVS, f.layer("Color", "ByVertice", Colors=np.ones(16)),
                        f.layer("Hole", "ByPolygon", Hole=[0, 0]),
                        f.layer("Material", "ByPolygon", Materials=[0, 1]), f.Element("Edges", np.int32([0, 1, 2])),
                        f.layer("Smoothing", "ByEdge", Smoothing=[1, 0, 1]), faces=[(0, 1, 2), (0, 2, 3)])
    return [f.model(shared, paint, GeometricScaling=(1, 2, 3)), f.model(shared, name="a_LOD0")]


def fbx_fixtures():
    target = f.square(Visibility=1)
    line = f.Thing("Geometry", "Line", (),
                   [f.Element("Points", np.eye(3)), f.Element("PointsIndex", np.int32([0, 1, -3]))])
    return [f.model(target, f.square(), kind="LodGroup"), f.model(line),
            f.model(f.Thing("NodeAttribute", "Camera", ApertureMode=1, CameraProjectionType=1),
                    (target, "LookAtProperty")),
            f.model(f.Thing("NodeAttribute", "Light", LightType=2, DecayType=1)),
            f.Thing("CollectionExclusive", "DisplayLayer", [target], Show=0)]


def fbx_motion():
    bone = f.model(InheritType=2, RotationOrder=3, PreRotation=(1, 2, 3))
    root, channel = f.model(bone, Lcl_Scaling=(1, 2, 1)), f.blend_channel(30, {50: MOVES, 100: MOVES})
    mesh = f.model(f.geometry(sources=[f.skin((bone, {0: 1, 1: 0.5}, (0, 1, 0)), kind="DualQuaternion"),
                                       f.blend_shape(channel)]))
    upper = f.Thing("AnimationLayer", "", [f.drive(bone, "Lcl Rotation", X=f.curve({0: 0, 1: 9}, f.AUTOMATIC))],
                    Weight=50)
    return [root, mesh, f.animation(
        f.drive(root, "Lcl Scaling", Y=f.curve({0: 1, 1: 2}, f.WEIGHTED, (1, 1), (0.2, 0.7), "M")),
        f.drive(channel, "DeformPercent", X=f.curve({0: 0, 1: 100})),
        f.drive(mesh, "Visibility", X=f.curve({0: 0, 1: 1}, f.HOLD)), layers=[upper], LocalStop=2 * f.TICKS)]


def fbx():
    old = f.Thing("Model", "Mesh", [f.material(), f.texture("a.png")], [
        *f.polygons(), UVS, f.layer("Texture", "AllSame", TextureId=[0]),
        f.Element("Shape", "s", children=f.offsets(MOVES))])
    take = f.take(old,
                  (["Transform", "R", "X"], [(0, 0, "U", "s", 1, 1, "a", 0.5, 0.5), (1, 9, "C", "n"), (2, 0, "L")]),
                  (["s"], [(0, 0, "U", "a", "n"), (1, 50, "L")]))
    for name, order, version in [("text", None, 7400), ("little", "<", 7500), ("big", ">", 7100)]:
        for things in (fbx_surfaces, fbx_fixtures, fbx_motion):
            yield f"{name}-{things.__name__}", f.fbx(*things(), version=version, order=order, UpAxis=2, FrontAxis=1)
        yield f"{name}-6100", f.fbx(old, version=6100, order=order, extra=[take], creator="Blender 2.79")
        yield f"{name}-5800", f.version_5(order)


def textures():
    pixels = np.uint8(np.arange(128) * 37 % 256).reshape(4, 8, 4)
    for kind, modes in [("TGA", "L P RGBA"), ("BMP", "1 P RGB"), ("GIF", "P"), ("TIFF", "1 P CMYK RGBA"),
                        ("DDS", "RGBA")]:
        for mode in modes.split():
            yield f"{mode}.{kind}", picture(kind, mode)
    yield "runs.tga", picture("TGA", "RGBA", rle=True)
    yield "palette.tga", t.tga(pixels, 16, 2)
    yield "lzw.tif", picture("TIFF", compression="tiff_lzw")
    yield "gap.bmp", t.bmp(2, -2, 24, 0, bytes(4), bytes(16))
    for bits in (4, 8):
        yield f"runs{bits}.bmp", t.bmp_with_runs(pixels[..., 0] % 4, pixels[0, :4, :3], bits)
    for code in (b"DXT1", b"DXT2", b"DXT5", b"BC4S", b"ATI2"):
        yield f"{code.decode()}.dds", t.dds(5, 3, pixels.tobytes(), code)
    for number in (2, 10, 11, 85):
        yield f"{number}.dds", t.dds(2, 2, pixels.tobytes(), dxgi=number)
    for kind in (np.uint8, np.uint16, np.float32):
        yield f"{kind.__name__}.tif", t.tiff(kind(pixels), 1)
        yield f"{kind.__name__}.psd", t.psd(kind(pixels), transparent=True, large=kind is np.uint16)
    yield "cmyk.psd", t.psd(pixels, 4, runs=False)
    yield "indexed.psd", t.psd(pixels[..., :1], 2, palette=bytes(768))

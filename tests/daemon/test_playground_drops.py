"""What is dropped on the playground is used, or the user is told why not."""
import io
import zipfile

from client_samples import (GREEN, RED, TETRAHEDRON_OBJ, green_model_files, pixels, shows_green_model, solid_png,
                            write_files)
from scenes import flat_view, wall
from selenium.webdriver import Keys

FAR_OBJ = b"v 900 0 0\nv 990 0 0\nv 900 90 0\nv 900 0 90\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def zipped(files, **options):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for name, content in files.items():
            with out.open(name, "w", **options) as member:
                member.write(content)
    return archive.getvalue()


def coverage(page):
    return (pixels(page.png())[..., 3] > 0).mean()


def test_a_folder_and_a_zip_stand_for_their_files(visit):
    page = visit()
    files = {f"chair/{name}": content for name, content in green_model_files().items()}
    page.drop(files | {"chair/.DS_Store": b"x"})
    page.screenshot("model")
    assert shows_green_model(page.png()) and page.name() == "shape.obj" and page.said() == ""
    page.click("#files [aria-label='Remove maps/green.png']")
    assert "green.png" in page.said()

    files["chair/größe.obj"] = files.pop("chair/shape.obj")
    archive = zipped(files | {"__MACOSX/chair/._größe.obj": b"x"}, force_zip64=True)
    page.drop({"chair.ZIP": archive})
    assert shows_green_model(page.png()) and page.name() == "größe.obj" and page.said() == ""
    page.drop({"cut.zip": archive[:-30]})
    assert "cut.zip cannot be read: it is cut short" in page.said()


def test_the_same_model_keeps_its_edits_and_another_of_its_name_is_framed(visit):
    page = visit()
    page.drop({"a.obj": TETRAHEDRON_OBJ})
    page.keys("#stage", Keys.LEFT)
    edited = page.text()
    assert "camera" in edited
    page.choose("#scenes", "buffer-depth")
    page.drop({"a.obj": TETRAHEDRON_OBJ})
    assert page.text() == edited
    page.drop({"a.obj": FAR_OBJ})
    assert coverage(page) > .05 and page.name() == "a.obj (2)"
    page.choose("#scenes", "a.obj")
    assert page.text() == edited and coverage(page) > .05


def test_no_file_is_passed_over_in_silence(visit):
    page = visit()
    before = page.text()
    page.drop({"castle.blend": b"BLENDER-v400"})
    assert "castle.blend" in page.said() and "glTF" in page.said() and page.text() == before

    files = green_model_files()
    page.drop({"shape.mtl": files["shape.mtl"], "green.png": files["maps/green.png"]})
    assert "shape.mtl" in page.said() and page.text() == before
    page.drop({"shape.obj": files["shape.obj"], "package.json": {"name": "x"}})
    assert shows_green_model(page.png()) and page.said().startswith("package.json: not used")

    page.drop({"one.obj": TETRAHEDRON_OBJ, "two.obj": FAR_OBJ})
    assert page.name() == "one.obj" and "two.obj" in page.said()
    page.choose("#scenes", "two.obj")
    assert coverage(page) > .05

    page.drop({"b.obj": "mtllib matériau.mtl\nusemtl a\n".encode() + TETRAHEDRON_OBJ})
    assert "matériau.mtl" in page.said()
    page.drop({"matériau.mtl": b"newmtl a\nKd 0 1 0\n"})
    assert shows_green_model(page.png()) and page.said() == ""


def test_a_broken_model_leaves_nothing_of_the_last_scene(visit):
    page = visit()
    page.drop({"cut.glb": b"glTF\2\0\0\0\0\1\0\0\xf0\0\0\0JSON{"})
    assert "cut.glb" in page.said() and not page["#picture"].is_displayed()
    assert page["#download"].get_attribute("href") is None and page.texts("#caption, #draws") == ["", ""]


def test_a_picked_texture_goes_on_the_inspected_material(visit, tmp_path):
    page = visit()
    page.write(flat_view([wall("plain")], materials={"plain": {"shader": "Unlit"}}))
    path, = write_files(tmp_path, {"red.png": solid_png(RED)})
    page["#file-input"].send_keys(str(path))
    page.wait(lambda: "red.png" in page.text())
    page.settle()
    assert page.centre() == RED and page.scene()["materials"]["plain"]["properties"] == {"_MainTex": "red.png"}
    page.drop({"red.png": solid_png(GREEN)})
    assert page.centre() == GREEN
    page.undo()
    assert page.centre() == RED

"""The playground's editor, camera, frame debugger and exports, on a desktop and on a phone."""
import json
import math
import os
import subprocess

import pytest
from client_samples import GREEN, RED, pixels, solid_png, write_files
from harness import Daemon
from playground_page import PHONE, plain, shader
from scenes import flat_view, paint, wall
from selenium.webdriver import ActionChains, Keys

TOKEN = "open-sesame-0123456789"
PANES = flat_view([wall(paint("Unlit", _Color=color, tags={"Queue": "Transparent"}), z=z, name=name)
                   for name, color, z in [("<b>near</b>", "#00f", 2), ("far", "#f00", 0), ("middle", "#0f0", 1)]])
CUBE = '{\n "camera": {"position": [1, 0, 5], "look_at": [1, 0, 0]},\n "objects":  [{"mesh": "cube"}]\n}'


def test_it_opens_on_the_first_example_and_tab_reaches_the_controls(visit, daemon):
    page = visit("#")
    scene = daemon.request("GET", "/examples/hello.json").json()
    page.screenshot("wide")
    assert page.scene() == scene and page["#caption"].text == scene["comment"]
    assert (pixels(page.png()) == daemon.render(scene)).all()
    assert page.texts("#timings dt") == ["queue", "parse", "render", "encode", "size"]
    assert page.texts("#scenes option") == daemon.request("GET", "/examples/index.json").json()
    assert all(name.startswith((daemon.url, "blob:")) for name in page.script(
        "return performance.getEntriesByType('resource').map((entry) => entry.name)"))
    page.script("window.reached = []; addEventListener('focusin', (event) => reached.push(event.target.id))")
    ActionChains(page.browser).send_keys(Keys.TAB * 22).perform()
    assert set(page.script("return reached")) >= {
        "scenes", "add-files", "copy-link", "download", "stage", "play", "time", "tab-material", "text", "materials"}


def test_an_error_is_marked_at_its_place_over_the_last_good_picture(visit):
    page = visit()
    for text, marked, line, words in [
        ('{"comment": "\\"scael\\": {[",\n"objects": [{"mesh": "cube"},\n{"mesh": "cube", "scael": 2}]}',
         '"scael": 2', 3, '"scale"'),
        ('{"objects": [{"mesh": "cube", "material": "a/b~"}],\n"materials": {"a/b~": {\n"shader": 5}}}',
         '"shader": 5', 3, "must be"),
        ('{\n"comment": "größe" ]\n}', "]", 2, "bracket"),
        ('{"comment": "é"\n"objects": []}', '"objects"', 2, "comma is missing"),
    ]:
        page.write(text)
        assert page.texts("#backdrop mark") == [marked] and words in page.said()
        assert page["#problem button"].text == f"scene.json:{line}"
        page.click("#problem button")
        assert text[page["#text"].get_property("selectionStart"):page["#text"].get_property("selectionEnd")] == marked
    assert page["#picture"].is_displayed() and "Stale" in page["#badge"].text
    page.write(plain("#0f0"))
    assert page.texts("#backdrop mark") == [] and page["#badge"].text == "" and page.centre() == GREEN
    assert page.texts("#backdrop > div") == page.text().split("\n")


def test_the_frame_debugger_steps_by_draw(visit):
    page = visit()
    page.write(PANES)
    page.click("#tab-frame")
    assert page.texts("#draws .object") == ["far", "middle", "<b>near</b>"]
    assert page.texts("#draws .reason") == [f"Transparent, far to near, {far}.0 away" for far in (5, 4, 3)]
    assert page.texts("#draws .pass")[0] == "Unlit · pass 0 · Always"
    assert "Blend SrcAlpha OneMinusSrcAlpha" in page.texts("#draws .state")[0]
    page.click("#draw-1")
    assert page.centre() == RED and page.texts("#draws .later .object") == ["middle", "<b>near</b>"]
    page.keys("#draws", Keys.DOWN)
    assert page.centre() == GREEN and "draw 2 of 3" in page["#badge"].text
    page.keys("#step", Keys.HOME)
    assert page.centre() == [0, 0, 0, 255]
    page.click("#badge button")
    assert page.centre() == [0, 0, 255, 255] and page.scene() == PANES


def test_keys_and_drags_orbit_the_camera_in_the_text(visit):
    page = visit()
    page.write(CUBE)
    page.keys("#stage", Keys.LEFT * 9)
    assert page.scene()["camera"]["position"] == pytest.approx([6, 0, 0], abs=.01)
    ActionChains(page.browser, duration=0).drag_and_drop_by_offset(page["#stage"], 0, 60).perform()
    page.wait(lambda: page.scene()["camera"]["position"][1] > 1)
    x, y, z = page.scene()["camera"]["position"]
    assert math.hypot(x - 1, y, z) == pytest.approx(5, abs=.01)
    assert page.text().endswith(',\n "objects":  [{"mesh": "cube"}]\n}')

    page.write({"objects": [{"mesh": "torus", "position": [30, 0, 0]}], "camera": {"orbit": {"yaw": 50, "pitch": 40}}})
    framed = pixels(page.png())[..., :3].any(axis=-1)
    page.keys("#stage", Keys.LEFT, Keys.RIGHT)
    assert "position" in page.scene()["camera"]
    assert (pixels(page.png())[..., :3].any(axis=-1) != framed).mean() < .002 < framed.mean()


def test_the_picture_and_the_text_can_be_saved(visit, tmp_path):
    page = visit()
    page.write(plain("#0f0"))
    page.click("#download")
    page.click("#save-file")
    picture, text = tmp_path / "buffer-depth.png", tmp_path / "buffer-depth.json"
    page.wait(lambda: all(path.exists() and path.stat().st_size for path in (picture, text)))
    assert (pixels(picture.read_bytes()) == GREEN).all() and json.loads(text.read_text()) == plain("#0f0")


def test_a_token_is_asked_for_checked_and_kept_and_stays_out_of_curl_commands(visit, tmp_path):
    def enter(token):
        page["#token"].clear()
        page.keys("#token", token, Keys.ENTER)

    def run_copied_command():
        command = page.copied("#copy-curl")
        assert TOKEN not in command
        subprocess.run(["sh", "-c", command], cwd=tmp_path, env=os.environ | {"RASTERD_TOKEN": TOKEN}, check=True)
        return pixels((tmp_path / "buffer-depth.png").read_bytes())

    with Daemon("--token", TOKEN) as guarded:
        page = visit(at=guarded)
        assert "needs its token" in page.said()
        enter("wrong")
        assert "does not accept" in page.said()
        enter(f"“{TOKEN}”")
        assert "curly quotes" in page.said()
        enter(TOKEN)
        page.write(plain("#f00", comment="it's `SCENE` $HOME"))
        page.reload()
        assert page.centre() == RED and not page["#token"].is_displayed()
        assert (run_copied_command() == RED).all()

        name = "it's $HOME; a,b.png"
        write_files(tmp_path, {name: solid_png(GREEN)})
        source = shader("tex2D(_Map, 0.5)", '_Map ("it\'s", 2D) = "black" {}', 'sampler2D _Map; // \\ $HOME;type=a')
        page.write(flat_view([wall(paint("it's.shader", _Map=name))]))
        page.drop({name: solid_png(GREEN), "it's.shader": source})
        assert (run_copied_command() == GREEN).all()


def test_on_a_phone_a_pinch_zooms_and_a_drag_turns(visit):
    page = visit(**PHONE)
    page.write(CUBE)
    page.touch([(-30, 0), (30, 0)], [(-45, 0), (45, 0)], [(-60, 0), (60, 0)])
    assert page.scene()["camera"]["position"] == pytest.approx([1, 0, 2.5], abs=.01)
    page.touch([(0, 0)], [(0, 30)], [(0, 60)])
    x, y, z = page.scene()["camera"]["position"]
    assert y > 1 and math.hypot(x - 1, y, z) == pytest.approx(2.5, abs=.01)


def test_on_a_phone_the_picture_and_the_messages_stay_in_view(visit):
    with Daemon("--token", TOKEN) as guarded:
        page = visit(at=guarded, **PHONE)
        page.screenshot("phone-token")
        assert page.in_view("#problem") and page.in_view("#token")
        page.keys("#token", TOKEN, Keys.ENTER)
        page.write(json.dumps(PANES, indent=1).replace('"lights"', '"lihgts"'))
        page.click("#problem button")
        assert all(map(page.in_view, ["#problem", "#picture", "#backdrop mark"]))
        page.write(PANES)
        page.click("#tab-frame")
        page.click("#draw-2")
        assert page.in_view("#picture") and page.in_view("#draw-2") and page.centre() == GREEN
        page.click("#more")
        assert page.in_view("#copy-link")
        assert page.script("return document.documentElement.scrollWidth") <= PHONE["width"]

"""The playground in headless Chromium, against the real daemon. SCREENSHOTS names a folder to keep pictures in."""
import base64
import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from client_samples import (GREEN, RED, green_model_files, pixels, shows_green_model, solid_png, textured_scene,
                            write_files)
from harness import Daemon
from scenes import flat_view, paint, wall
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

LAYERS = flat_view([wall(paint("Unlit", _Color="#0f0", tags={"Queue": "Transparent+1"}), z=1, name="<b>pane</b>"),
                    wall(paint("Unlit", _Color="#f00"), name="wall")])


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
             "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
             "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(driver), options=options) as running:
        yield running


class Page:
    def __init__(self, browser, url, width=1360, height=820):
        self.browser = browser
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        browser.get("about:blank")
        browser.get(url)
        self.wait(lambda: self["#stage"].get_attribute("aria-busy") == "false")

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def wait(self, condition):
        WebDriverWait(self.browser, 120, .05).until(lambda _: condition())

    def after(self, action):
        """Does something, and waits for the picture or the problem that it leads to."""
        self.browser.execute_script("document.getElementById('stage').ariaBusy = null")
        action()
        self.wait(lambda: self["#stage"].get_attribute("aria-busy") == "false")

    def write(self, scene):
        def paste():
            self["#text"].send_keys(Keys.CONTROL, "a")
            text = scene if isinstance(scene, str) else json.dumps(scene, indent=1)
            self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        self.after(paste)

    def drop(self, files):
        self.after(lambda: self.browser.execute_script("""
            const dataTransfer = new DataTransfer();
            for (const [name, bytes] of arguments[0]) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
            """, [[Path(name).name, list(content)] for name, content in files.items()]))

    def text(self):
        return self["#text"].get_property("value")

    def png(self):
        assert self["#problem"].text == ""
        return base64.b64decode(self.browser.execute_script("""
            const picture = document.getElementById("picture"), canvas = document.createElement("canvas");
            [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
            canvas.getContext("2d").drawImage(picture, 0, 0);
            return canvas.toDataURL().split(",")[1];"""))

    def screenshot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")


@pytest.fixture
def page(browser, daemon):
    """Afterwards, no script may have failed and nothing may have broken the content security policy."""
    yield Page(browser, daemon.url)
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_it_opens_on_the_first_example(page, daemon):
    scene = daemon.request("GET", "/examples/hello.json").json()
    page.screenshot("wide")
    assert json.loads(page.text()) == scene and page["#caption"].text == scene["comment"]
    assert (pixels(page.png()) == daemon.render(scene)).all()
    assert page.texts("#timings dt") == ["queue", "parse", "render", "encode", "size"]
    assert page.texts("#scenes option") == daemon.request("GET", "/examples/index.json").json()


def test_edits_render_and_outlast_a_visit_to_another_example(page, daemon):
    original, other = page.text(), next(name for name in page.texts("#scenes option") if name != "hello")
    page.write(LAYERS)
    assert (pixels(page.png()) == GREEN).all()
    page.after(lambda: Select(page["#scenes"]).select_by_value(other))
    assert json.loads(page.text()) == daemon.request("GET", f"/examples/{other}.json").json()
    page.after(lambda: Select(page["#scenes"]).select_by_value("hello"))
    assert json.loads(page.text()) == LAYERS
    page.after(page["#reset"].click)
    assert page.text() == original


@pytest.mark.parametrize("text, marked, line", [
    ('{"comment": "\\"scael\\": {[",\n"objects": [{"mesh": "cube"},\n{"mesh": "cube", "scael": 2}]}', '"scael": 2', 3),
    ('{"objects": [{"mesh": "cube", "material": "a/b~"}],\n"materials": {"a/b~": {\n"shader": 5}}}', '"shader": 5', 3),
    ('{\n"comment": "größe" ]\n}', "]", 2)])
def test_an_error_is_marked_at_its_place(page, text, marked, line):
    page.write(text)
    assert page.texts("#backdrop mark") == [marked]
    assert page["#problem button"].text == f"Line {line}"
    page["#problem button"].click()
    assert text[page["#text"].get_property("selectionStart"):page["#text"].get_property("selectionEnd")] == marked
    page.write(LAYERS)
    assert page.texts("#backdrop mark") == [] and page["#problem"].text == ""


def test_typing_a_mistake_keeps_the_last_picture(page):
    page.write(page.text().replace('"position"', '"postion"', 1))
    page.screenshot("error")
    assert "position" in page["#problem"].text and page["#picture"].is_displayed()


def test_the_frame_debugger_steps_through_the_queues(page):
    page.write(LAYERS)
    assert page.texts("#draws td:nth-child(3)") == ["wall", "<b>pane</b>"]
    page.after(lambda: page["#step"].send_keys(Keys.HOME))
    assert (pixels(page.png()) == RED).all() and page.texts("#draws .later td:nth-child(2)") == ["3001"]
    page.after(lambda: page["#step"].send_keys(Keys.RIGHT))
    assert (pixels(page.png()) == GREEN).all() and "Transparent+1 (3001)" in page["#step-label"].text
    assert json.loads(page.text()) == LAYERS


def test_keys_and_drags_orbit_the_camera_in_the_text(page):
    page.write('{\n "camera": {"position": [1, 0, 5], "look_at": [1, 0, 0]},\n "objects":  [{"mesh": "cube"}]\n}')
    page.after(lambda: page["#stage"].send_keys(Keys.LEFT * 9))
    assert json.loads(page.text())["camera"]["position"] == pytest.approx([6, 0, 0], abs=.01)
    page.after(ActionChains(page.browser).drag_and_drop_by_offset(page["#stage"], 0, 60).perform)
    x, y, z = json.loads(page.text())["camera"]["position"]
    assert y > 1 and math.hypot(x - 1, y, z) == pytest.approx(5, abs=.01)
    assert page.text().endswith(',\n "objects":  [{"mesh": "cube"}]\n}')


def test_orbiting_starts_from_the_framed_view(page):
    page.write({"objects": [{"mesh": "torus", "position": [30, 0, 0]}], "camera": {"orbit": {"yaw": 50, "pitch": 40}}})
    before = pixels(page.png())[..., :3].any(axis=-1)
    page.after(lambda: page["#stage"].send_keys(Keys.LEFT, Keys.RIGHT))
    assert "position" in json.loads(page.text())["camera"]
    assert (pixels(page.png())[..., :3].any(axis=-1) != before).mean() < .002 < before.mean()


def test_a_dropped_model_opens_with_its_side_files(page):
    page.drop(green_model_files())
    page.screenshot("model")
    assert shows_green_model(page.png()) and page["#scenes"].get_property("value") == "shape.obj"
    page.after(page["#files [aria-label='Remove green.png']"].click)
    assert "green.png" in page["#warnings"].text


def test_a_picked_texture_goes_on_the_first_object(page, tmp_path):
    page.write(flat_view([wall("plain")], materials={"plain": {"shader": "Unlit"}}))
    path, = write_files(tmp_path, {"red.png": solid_png(RED)})
    page.after(lambda: page["#file-input"].send_keys(str(path)))
    assert (pixels(page.png()) == RED).all()
    assert json.loads(page.text())["materials"]["plain"]["properties"] == {"_MainTex": "red.png"}


def test_download_saves_the_picture(page, tmp_path):
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.write(LAYERS)
    page["#download"].send_keys(Keys.ENTER)
    page.wait(lambda: [path.name for path in tmp_path.iterdir() if path.stat().st_size] == ["hello.png"])
    assert (pixels((tmp_path / "hello.png").read_bytes()) == GREEN).all()


def test_with_a_token_the_page_and_its_curl_commands_work(browser, tmp_path):
    token, name = "open-sesame-0123456789", "it's $HOME; a,b.png"
    write_files(tmp_path, {name: solid_png(GREEN)})

    def run_copied_command():
        page["#copy-curl"].click()
        page.wait(page["#curl-command"].is_displayed)
        page.screenshot("curl")
        command = page["#curl-command"].get_property("value")
        page["#curl-close"].send_keys(Keys.ESCAPE)
        assert token not in command
        subprocess.run(["sh", "-c", command], cwd=tmp_path, env=os.environ | {"RASTERD_TOKEN": token}, check=True)
        return pixels((tmp_path / "hello.png").read_bytes())

    with Daemon("--token", token) as guarded:
        page = Page(browser, guarded.url)
        assert "token" in page["#problem"].text
        page.write(flat_view([wall(paint("Unlit", _Color="#f00"))], comment="it's `SCENE` $HOME"))
        page.after(lambda: page["#token"].send_keys(token))
        page.wait(lambda: page["#problem"].text == "")
        assert (run_copied_command() == RED).all()
        page.write(textured_scene(name))
        page.drop({name: solid_png(GREEN)})
        assert (run_copied_command() == GREEN).all()


def test_tab_reaches_every_control(page):
    reached = set()
    for _ in range(12):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        reached.add(page.browser.switch_to.active_element.get_attribute("id"))
    assert reached >= {"scenes", "reset", "add-files", "token", "stage", "download", "copy-curl", "text", "step"}


def test_a_phone_needs_no_sideways_scrolling(browser, daemon):
    page = Page(browser, daemon.url, 360, 1400)
    page.screenshot("narrow")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert page["#picture"].size["width"] > 280

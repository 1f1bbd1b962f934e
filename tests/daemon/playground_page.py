"""Drives the playground in headless Chromium. SCREENSHOTS names a folder to keep pictures in."""
import base64
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from client_samples import pixels, write_files
from scenes import flat_view, paint, wall
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

PHONE = {"width": 390, "height": 760, "touch": True}
# An example that is quick to render, also under a sanitizer.
SMALL = "#buffer-depth"


def plain(color, **sections):
    return flat_view([wall(paint("Unlit", _Color=color))], **sections)


def shader(color="_Tint", properties='_Tint ("Tint", Color) = (0, 1, 0, 1)', head="float4 _Tint;"):
    return f"""Shader "Test/Flat" {{
  Properties {{ {properties} }}
  SubShader {{ Pass {{
    CGPROGRAM
    #pragma vertex vert
    #pragma fragment frag
    {head}
    float4 vert(float4 p : POSITION) : SV_POSITION {{ return UnityObjectToClipPos(p); }}
    float4 frag() : SV_Target {{ return {color}; }}
    ENDCG
  }} }}
}}
"""


def start_chromium():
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
    return webdriver.Chrome(service=Service(driver), options=options)


class Page:
    """Each action returns once the page has caught up with it."""

    def __init__(self, browser, url, fragment, folder, width=1360, height=820, touch=False):
        self.browser, self.url, self.folder = browser, url, folder
        browser.get("about:blank")
        self.cdp("Storage.clearDataForOrigin", origin=url, storageTypes="indexeddb")
        self.cdp("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=touch)
        self.cdp("Emulation.setTouchEmulationEnabled", enabled=touch)
        self.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        browser.get(f"{url}/{fragment or SMALL}")
        self.settle()

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def cdp(self, command, **parameters):
        return self.browser.execute_cdp_cmd(command, parameters)

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def wait(self, condition):
        WebDriverWait(self.browser, 180, .04).until(lambda _: condition())

    def settle(self):
        self.wait(lambda: self.script("""return document.getElementById("stage").ariaBusy === "false" &&
            document.getElementById("picture").complete"""))

    def wait_for_scene(self, name):
        self.wait(lambda: self.browser.title == f"{name} · rasterd")
        self.settle()

    def click(self, selector):
        self[selector].click()
        self.settle()

    def keys(self, selector, *keys):
        self[selector].send_keys(*keys)
        self.settle()

    def choose(self, selector, label):
        Select(self[selector]).select_by_visible_text(label)
        self.settle()

    def set(self, selector, value):
        """As dragging a slider or picking a colour does."""
        self.script("arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))",
                    self[selector], value)
        self.settle()

    def undo(self, *modifiers):
        chain = ActionChains(self.browser, duration=0)
        for key in (Keys.CONTROL, *modifiers):
            chain.key_down(key)
        chain.send_keys("z")
        for key in (Keys.CONTROL, *modifiers):
            chain.key_up(key)
        chain.perform()
        self.settle()

    def reload(self):
        self.browser.refresh()
        self.settle()

    def paste(self, text):
        self.script("arguments[0].focus(); arguments[0].select()", self["#text"])
        self.cdp("Input.insertText", text=text if isinstance(text, str) else json.dumps(text, indent=1))

    def write(self, text):
        self.paste(text)
        self.settle()

    def drop(self, files):
        """Drags files from the disk. Those in a folder come as that folder."""
        source = Path(tempfile.mkdtemp(dir=self.folder))
        write_files(source, {name: data.encode() if isinstance(data, str) else data for name, data in files.items()})
        tops = dict.fromkeys(str(source / name.split("/")[0]) for name in files)
        self.script("window.dropped = false; addEventListener('drop', () => (window.dropped = true), {once: true})")
        for kind in ("dragEnter", "dragOver", "drop"):
            self.cdp("Input.dispatchDragEvent", type=kind, x=100, y=20,
                     data={"items": [], "files": list(tops), "dragOperationsMask": 1})
        self.wait(lambda: self.script("return window.dropped"))
        self.settle()

    def touch(self, *steps):
        """Each step has the fingers' places, from the picture's centre."""
        box = self["#stage"].rect
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.script("window.lifted = false; addEventListener('touchend', () => (window.lifted = true), {once: true})")
        for index, fingers in enumerate(steps):
            self.cdp("Input.dispatchTouchEvent", type="touchMove" if index else "touchStart",
                     touchPoints=[{"x": x + dx, "y": y + dy, "id": k} for k, (dx, dy) in enumerate(fingers)])
        self.cdp("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.wait(lambda: self.script("return window.lifted"))
        self.settle()

    def copied(self, button):
        self[button].click()
        self.wait(self["#copy-text"].is_displayed)
        text = self["#copy-text"].get_property("value")
        self["#copy-dialog .close"].click()
        return text

    def text(self):
        return self["#text"].get_property("value")

    def scene(self):
        return json.loads(self.text())

    def name(self):
        return self.texts("#scenes option:checked")[0]

    def said(self):
        return " ".join(self.texts("#problem span, #notices span, #warnings li"))

    def png(self):
        assert self.texts("#problem") == [""], self.said()
        return base64.b64decode(self.script("""
            const picture = document.getElementById("picture"), canvas = document.createElement("canvas");
            [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
            canvas.getContext("2d").drawImage(picture, 0, 0);
            return canvas.toDataURL().split(",")[1];"""))

    def centre(self):
        image = pixels(self.png())
        return image[len(image) // 2, len(image[0]) // 2].tolist()

    def in_view(self, selector):
        return self.script("""const box = arguments[0].getBoundingClientRect();
            return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth""",
                           self[selector])

    def screenshot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme in ("dark", "light"):
                self.cdp("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
                self.browser.save_screenshot(f"{folder}/{name}-{scheme}.png")

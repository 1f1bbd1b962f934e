"""The playground loses no work: not to a reload, the history, a slip of the hand or a daemon that is away."""
import signal

from client_samples import GREEN, RED, green_model_files, shows_green_model
from harness import Daemon
from playground_page import SMALL, plain, shader
from scenes import flat_view, wall
from selenium.webdriver import Keys


def example(daemon, name):
    return daemon.request("GET", f"/examples/{name}.json").body.decode()


def test_edits_and_dropped_files_outlast_a_reload_and_back(visit, daemon):
    page = visit()
    page.paste(plain("#0f0"))
    page.reload()
    assert page.scene() == plain("#0f0") and page.centre() == GREEN
    page.choose("#scenes", "buffer-normal")
    assert page.text() == example(daemon, "buffer-normal")
    page.browser.back()
    page.wait_for_scene("buffer-depth")
    assert page.scene() == plain("#0f0") and page.name() == "buffer-depth (edited)"

    page.drop(green_model_files())
    page.reload()
    assert page.name() == "shape.obj" and shows_green_model(page.png()) and page.said() == ""
    page.click("#delete")
    assert "shape.obj" not in page.texts("#scenes option")
    page.click("#notices button")
    assert page.name() == "shape.obj" and shows_green_model(page.png())


def test_the_address_chooses_the_scene(visit, daemon):
    page = visit()
    page.browser.get(f"{daemon.url}/#water")
    page.wait_for_scene("water")
    assert page.text() == example(daemon, "water")
    page.browser.get(f"{daemon.url}/#<i>%")
    page.wait_for_scene("hello")
    assert page.said() == 'There is no example "%3Ci%3E%".'


def test_reset_zoom_and_typing_are_undone(visit):
    page = visit()
    original = page.text()
    page.write(plain("#0f0"))
    edited = page.text()
    page.cdp("Input.dispatchMouseEvent", type="mouseWheel", x=1000, y=200, deltaX=0, deltaY=100)
    page.wait(lambda: page.text() != edited)
    page.undo()
    assert page.text() == edited
    page.click("#reset")
    page.reload()
    assert page.text() == original
    page.undo()
    assert page.text() == edited and page.centre() == GREEN
    page["#text"].click()
    page.undo()
    assert page.text() == original
    page.undo(Keys.SHIFT)
    assert page.text() == edited


def test_two_tabs_keep_in_step(visit, daemon):
    page = visit()
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    try:
        page.browser.get(f"{daemon.url}/{SMALL}")
        page.settle()
        page.write(plain("#0f0"))
    finally:
        page.browser.close()
        page.browser.switch_to.window(first)
    page.wait(lambda: page.scene() == plain("#0f0"))


def test_a_link_carries_the_scene_and_its_shaders(visit):
    scene = flat_view([wall({"shader": "größe.shader"})], comment="<img src=x onerror=alert(1)>")
    source = shader("TINT", "", '#include "tint.cginc"')
    page = visit()
    page.drop({"a.json": scene, "größe.shader": source, "tint.cginc": "#define TINT float4(1, 0, 0, 1)"})
    link = page.copied("#copy-link")
    page = visit(link[link.index("#"):])
    assert page.scene() == scene and page.centre() == RED and page["#caption"].text == scene["comment"]
    assert page.texts("#tabs button") == ["scene.json", "größe.shader", "tint.cginc"]

    page.write(plain("#0f0"))
    page.browser.get(link)
    page.wait_for_scene("a.json (2)")
    assert page.centre() == RED
    page.choose("#scenes", "a.json")
    assert page.centre() == GREEN
    page.browser.get(link[:-40])
    page.wait(lambda: "cut short" in page.said())


def test_the_page_catches_up_when_the_daemon_is_back(visit):
    with Daemon() as first:
        page = visit(at=first)
    page.write(plain("#0f0"))
    assert "cannot be reached" in page.said() and "Stale" in page["#badge"].text
    page.keys("#stage", "+")
    assert page.scene()["camera"]["ortho_size"] < 1
    page.choose("#scenes", "buffer-normal")
    assert page.name() == "buffer-normal" and page.text() == "" and not page["#picture"].is_displayed()
    with Daemon(port=first.port) as second:
        page.wait(lambda: page.said() == "")
        assert page.text() == example(second, "buffer-normal") and page["#picture"].is_displayed()
        page.choose("#scenes", "buffer-depth (edited)")
        assert page.centre() == GREEN

        second.process.send_signal(signal.SIGSTOP)
        try:
            page.paste(plain("#f00"))
            page.wait(lambda: "not answering" in page.said())
        finally:
            second.process.send_signal(signal.SIGCONT)
        page.wait(lambda: page.said() == "")
        page.settle()
        assert page.centre() == RED

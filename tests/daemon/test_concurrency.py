"""Many clients at once. `make test-tsan` runs these against a daemon built with ThreadSanitizer."""
import http.client
import io
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import Daemon, multipart
from PIL import Image
from scenes import assert_color, directional, flat_view, paint, wall
from sources import drawn_with, giving, shader, surface
from traffic import assert_problem, endless, flat_color, metrics, send_scene, wait_for_metrics, wait_until

SHADOWED = {"output": {"width": 200, "height": 150}, "post": [{"effect": "gaussian_blur"}],
            "lights": [{"type": "directional", "direction": [-1, -2, -1], "shadows": "soft", "shadow_resolution": 256}],
            "objects": [{"mesh": "plane"}, {"mesh": "sphere", "position": [0, 1, 0]}]}


def render_own_color(daemon, chance):
    level = chance.randrange(256)
    scene = flat_color(f"#{level:02x}0000", chance.choice([8, 100, 400]))
    scene["job"] = {"priority": chance.choice(["low", "normal", "high"])}
    scene["comment"] = " " * chance.choice([0, 50_000])
    assert_color(daemon.render(scene), (level / 255, 0, 0), steps=0)


def render_shared_texture(daemon, chance):
    level, file = chance.choice([60, 120, 180]), io.BytesIO()
    Image.new("RGB", (64, 64), (0, level, 0)).save(file, "PNG")
    form = multipart({"t.png": file.getvalue()}, flat_view([wall(paint("Unlit", _MainTex="t.png"))]))
    assert_color(daemon.post("/v1/render", *form).image(), (0, level / 255, 0))


def run_stored_job(daemon, chance):
    place = daemon.post("/v1/jobs", flat_color("#0000ff")).headers["Location"]
    wait_until(lambda: daemon.request("GET", f"{place}?wait=10").json()["status"] == "done")
    assert_color(daemon.request("GET", f"{place}/result").image(), (0, 0, 1))


def miss_deadline(daemon, chance):
    assert_problem(daemon.post("/v1/render", endless(timeout_ms=chance.randrange(1, 40))), 504)


def hang_up(daemon, chance):
    with send_scene(daemon, endless()):
        metrics(daemon)


def send_nonsense(daemon, chance):
    assert_problem(daemon.post("/v1/render", b"{" * chance.choice([1, 60]) + b" " * chance.choice([0, 50_000])), 400)


def test_mixed_clients_each_get_their_own_answer():
    with Daemon("--threads", 5, "--memory-limit", 512) as daemon:
        alone = daemon.render(SHADOWED)

        def render_shadows(daemon, chance):
            assert (daemon.render(SHADOWED) == alone).all()

        def client(seed):
            chance = random.Random(seed)
            actions = [render_own_color] * 5 + [render_shared_texture, render_shadows, run_stored_job, miss_deadline,
                                                hang_up, send_nonsense]
            for action in chance.sample(actions, len(actions)):
                action(daemon, chance)

        for count in [2, 16]:  # few leave cores to lend; many take turns
            with ThreadPoolExecutor(count) as clients:
                list(clients.map(client, range(count)))
        wait_for_metrics(daemon, renders_running=0, queue_depth=0, memory_used_bytes=0)


def test_first_requests_for_one_variant_come_together():
    count = 6
    together = threading.Barrier(count, timeout=120)
    codes = [shader(giving(f"_R + {k} * 0.0001", "float _R;")) for k in range(3)]
    codes.append(surface("o.Albedo = _R;").replace("struct Input", "float _R; struct Input"))
    with Daemon("--threads", 4) as daemon:
        def client(index):
            images = []
            for code in codes:
                together.wait()
                scene = drawn_with(code, lights=[directional()], material={"_R": index / count},
                                   output={"width": 200, "height": 200})
                images.append(daemon.post("/v1/render", scene))
            for reply in images:
                assert_color(reply.image(), [index / count] * 3)

        with ThreadPoolExecutor(count) as clients:
            list(clients.map(client, range(count)))
        wait_for_metrics(daemon, renders_running=0, memory_used_bytes=0)


def test_sigterm_amid_traffic_exits_cleanly():
    with Daemon("--threads", 2) as daemon:
        def client(_):
            try:
                while (reply := daemon.post("/v1/render", flat_color())).status == 200:
                    assert_color(reply.image(), (1, 0, 0))
                assert_problem(reply, 503)
            except (ConnectionError, http.client.IncompleteRead):
                pass

        with ThreadPoolExecutor(8) as clients:
            results = clients.map(client, range(8))
            wait_until(lambda: metrics(daemon)['stage_seconds_count{stage="render"}'] > 50)
            daemon.process.terminate()
            list(results)
        assert daemon.process.wait() == 0, daemon.log.read_text()[-6000:]

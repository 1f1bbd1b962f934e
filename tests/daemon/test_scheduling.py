"""The queue, deadlines, hang-ups, memory and shutting down, as a client sees them."""
import contextlib
import json
import select
from pathlib import Path

import pytest
from harness import Daemon
from scenes import assert_color
from traffic import (assert_problem, endless, flat_color, layered, metrics, read_reply, send_head, send_scene,
                     wait_for_log, wait_for_metrics, wait_until)


@contextlib.contextmanager
def busy(daemon, count, **job):
    """Holds `count` endless renders open. More of them start as the first prove long."""
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(send_scene(daemon, endless(**job))) for _ in range(count)]
        wait_until(lambda: (seen := metrics(daemon))["renders_running"] + seen["queue_depth"] == count)
        yield connections


def test_a_small_render_passes_large_ones_that_fill_every_thread_and_the_queue():
    with Daemon("--threads", 2) as daemon, busy(daemon, 6):
        assert_color(daemon.render(flat_color()), (1, 0, 0))


def test_long_jobs_do_not_shut_out_a_quick_render_of_their_size():
    with Daemon("--threads", 2) as daemon:
        jobs = [daemon.post("/v1/jobs", layered(3000, 1500)).headers["Location"] for _ in range(3)]
        wait_for_metrics(daemon, renders_running=3)
        assert_color(daemon.render(flat_color(side=1500)), (1, 0, 0))
        assert [daemon.request("DELETE", job).json()["status"] for job in jobs] == ["cancelled"] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_large_scene_waits_with_its_own_deadline(encoding):
    scene = {"comment": 'a "job": {"timeout_ms": 1}' * 2000} | endless(comment="x" * 5000, timeout_ms=70)
    body = json.dumps(scene, indent=200).replace('"job": {\n', '"j\\u006fb": {\n').encode(encoding)
    with Daemon("--memory-limit", 256) as daemon, busy(daemon, 1):
        assert_problem(daemon.post("/v1/render", body), 504, "70 ms")


def test_a_large_scene_waits_with_its_own_priority():
    with Daemon("--threads", 1, "--memory-limit", 256) as daemon, contextlib.ExitStack() as stack:
        first = stack.enter_context(send_scene(daemon, endless()))
        wait_for_metrics(daemon, renders_running=1)
        stack.enter_context(send_scene(daemon, endless()))
        wait_for_metrics(daemon, queue_depth=1)
        scene = flat_color(side=4096) | {"comment": "x" * 40_000, "job": {"priority": "high"}}
        urgent = stack.enter_context(send_scene(daemon, scene))
        wait_for_metrics(daemon, queue_depth=2)
        first.close()
        assert read_reply(urgent).status == 200


def test_no_time_is_counted_twice(daemon):
    reply = daemon.post("/v1/render", flat_color() | {"comment": "x" * 4_000_000}, {"X-Request-Id": "timed"})
    line = wait_for_log(daemon, request_id="timed", status=reply.status)
    assert sum(line[f"{part}_ms"] for part in ["queue", "parse", "render", "encode"]) <= line["duration_ms"]


def test_a_low_priority_render_is_not_starved():
    with Daemon("--threads", 1) as daemon, busy(daemon, 2, priority="high"):
        assert daemon.render(layered(2, 128, job={"priority": "low"})).shape == (128, 128, 4)


def test_a_full_queue_gives_429_until_there_is_room():
    with Daemon("--threads", 1, "--queue-size", 2) as daemon:
        with busy(daemon, 3):
            refused = daemon.post("/v1/render", flat_color())
            assert_problem(refused, 429, "--queue-size")
            assert int(refused.headers["Retry-After"]) >= 1
        wait_for_metrics(daemon, renders_running=0, queue_depth=0)
        assert_color(daemon.render(flat_color()), (1, 0, 0))


def test_a_hang_up_stops_running_and_queued_work():
    with Daemon("--threads", 1) as daemon:
        with busy(daemon, 2):
            pass
        wait_for_metrics(daemon, renders_running=0, queue_depth=0, renders_cancelled_total=2, memory_used_bytes=0)
        wait_for_log(daemon, status=499)


@pytest.mark.parametrize("padding", [0, 100_000], ids=["small", "large"])
def test_a_deadline_stops_a_running_render(daemon, padding):
    body = json.dumps(endless(timeout_ms=100)) + " " * padding
    assert_problem(daemon.post("/v1/render", body), 504, "100 ms", "job.timeout_ms")


def test_a_deadline_counts_time_in_the_queue():
    with Daemon("--threads", 1) as daemon, busy(daemon, 1):
        assert_problem(daemon.post("/v1/render", endless(timeout_ms=50)), 504)


def test_the_server_caps_deadlines():
    with Daemon("--max-timeout-ms", 100) as daemon:
        for scene in [endless(), endless(timeout_ms=10_000_000)]:
            assert_problem(daemon.post("/v1/render", scene), 504, "--max-timeout-ms")


def test_a_render_past_the_memory_limit_is_refused_and_the_next_runs():
    with Daemon("--memory-limit", 64) as daemon:
        for side in [4096, 8192]:
            assert_problem(daemon.post("/v1/render", flat_color(side=side)), 422, "--memory-limit")
        assert_color(daemon.render(flat_color()), (1, 0, 0))


def test_renders_that_do_not_fit_together_wait():
    with Daemon("--threads", 4, "--memory-limit", 160) as daemon, busy(daemon, 3):
        assert metrics(daemon)["memory_used_bytes"] <= 160 << 20 and metrics(daemon)["queue_depth"] == 2


def test_the_default_memory_limit_lets_the_largest_picture_through(daemon):
    assert daemon.post("/v1/render", flat_color(side=8192, samples=4)).status == 200


def test_a_warm_request_faults_no_pages_and_starts_no_threads():
    with Daemon("--threads", 2) as daemon:
        if b"san.so" in Path(f"/proc/{daemon.process.pid}/maps").read_bytes():
            pytest.skip("a sanitizer's allocator does not reuse memory")

        def faults_after(count):
            for _ in range(count):
                assert daemon.post("/v1/render", flat_color(side=512, format="rgba")).status == 200
            return int(Path(f"/proc/{daemon.process.pid}/stat").read_text().rsplit(")", 1)[1].split()[7])

        warm = faults_after(20)
        # The picture alone is 256 pages, and a new connection maps a few.
        assert faults_after(100) - warm < 100 * 32
        assert len(list(Path(f"/proc/{daemon.process.pid}/task").iterdir())) < 20


def test_sigterm_finishes_requests_under_way_and_refuses_new_ones():
    body = json.dumps(flat_color()).encode()
    with Daemon() as daemon, send_head(daemon, {"Content-Length": len(body)}) as uploading:
        uploading.sendall(body[:10])
        wait_for_metrics(daemon, memory_used_bytes=len(body))
        daemon.process.terminate()
        wait_for_log(daemon, message="draining")
        assert_problem(daemon.request("GET", "/readyz"), 503)
        assert_problem(daemon.post("/v1/render", body), 503, "shutting down")
        assert daemon.request("GET", "/healthz").status == 200
        uploading.sendall(body[10:])
        assert_color(read_reply(uploading).image(), (1, 0, 0))
        assert daemon.process.wait() == 0


@pytest.mark.parametrize("drain_seconds, signals", [(0, 1), (3600, 2)])
def test_renders_that_outlast_the_drain_get_503(drain_seconds, signals):
    with Daemon("--threads", 1, "--drain-seconds", drain_seconds) as daemon, busy(daemon, 2) as waiting:
        daemon.process.terminate()
        wait_for_log(daemon, message="draining")
        if signals == 2:
            assert not select.select(waiting, [], [], 0)[0]
            daemon.process.terminate()
        for connection in waiting:
            assert_problem(read_reply(connection), 503, "shutting down")
        assert daemon.process.wait() == 0

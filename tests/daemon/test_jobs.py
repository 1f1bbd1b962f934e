"""What holds for both job stores."""
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import multipart
from job_tools import BLUE, GREEN, RED, TOKEN, Fleet, assert_solid, cover, endless, eventually, occupy, png, solid
from scenes import flat_view, paint, wall


@pytest.fixture(params=["sqlite", "redis"])
def fleet(request, tmp_path):
    with Fleet(tmp_path, request.param) as running:
        yield running


def test_a_job_gives_what_a_render_gives(fleet):
    daemon = fleet.start()
    form = multipart({"A.PNG": png("#0000ff")}, flat_view([wall(paint("Unlit", _MainTex="maps/a.png"))]))
    accepted = daemon.post("/v1/jobs", *form)
    job = accepted.json()["id"]
    assert (accepted.status, accepted.json()["status"]) == (202, "queued")
    assert accepted.headers["Location"] == f"/v1/jobs/{job}" and re.fullmatch("[0-9a-f]{32}", job)

    result, direct = daemon.request("GET", f"/v1/jobs/{job}/result?wait=60"), daemon.post("/v1/render", *form)
    assert (result.status, result.body) == (200, direct.body)
    assert direct.warnings() and sorted(result.headers.keys()) == sorted(direct.headers.keys())
    for name in set(direct.headers.keys()) - {"Date", "Server-Timing", "X-Request-Id"}:
        assert result.headers.get_all(name) == direct.headers.get_all(name)
    unchanged = daemon.request("GET", f"/v1/jobs/{job}/result", None, {"If-None-Match": result.headers["ETag"]})
    assert unchanged.status == 304

    state = daemon.job(job)
    assert (state["status"], state["progress"], state["attempts"]) == ("done", 1, 1)
    assert state["result"] == f"/v1/jobs/{job}/result"
    assert state["created_at"] <= state["started_at"] <= state["finished_at"] < state["expires_at"]


def test_a_failed_job_keeps_its_problem(fleet):
    daemon = fleet.start()
    scene = flat_view([wall(paint("Unlit", _MainTex="sha256:" + "0" * 64))])
    job = daemon.submit(scene)
    result, direct = daemon.result(job), daemon.post("/v1/render", scene)
    assert (result.status, result.headers["Content-Type"]) == (422, "application/problem+json")
    assert (result.json()["detail"], result.json()["pointer"]) == (direct.json()["detail"], direct.json()["pointer"])
    assert (daemon.job(job)["status"], daemon.job(job)["error"]) == ("failed", result.json())


def test_bad_requests_store_nothing(fleet):
    daemon = fleet.start()
    assert daemon.post("/v1/jobs", b"{").status == 400
    assert daemon.post("/v1/jobs", solid("#fff"), {"Idempotency-Key": "k" * 256}).status == 400
    assert fleet.job_files() == []
    job = daemon.submit(solid("#fff"))
    for wait in "soon", "-1", "nan", "":
        assert daemon.request("GET", f"/v1/jobs/{job}?wait={wait}").status == 400
    for unknown in "0" * 32, "nonsense", "..":
        for method, suffix in ("GET", "?wait=60"), ("GET", "/result"), ("DELETE", ""):
            assert daemon.request(method, f"/v1/jobs/{unknown}{suffix}").status == 404


def test_another_daemon_reports_and_cancels_a_running_job(fleet):
    runner = fleet.start()
    job = runner.await_running(runner.submit(endless()))
    other = fleet.start()
    assert 0 < eventually(lambda: other.job(job)["progress"], "progress") < 1
    assert other.job(job, wait=0.1)["status"] == "running"
    assert other.request("GET", f"/v1/jobs/{job}/result").status == 409
    with ThreadPoolExecutor(40) as pool:
        polls = [pool.submit(runner.job, job, wait=60) for _ in range(40)]
        eventually(lambda: runner.metric("connections") > 40, "the long polls are open")
        assert_solid(runner.result(runner.submit(solid("#f00"))), RED)
        assert other.cancel(job).json()["status"] == "cancelled"
        assert {poll.result()["status"] for poll in polls} == {"cancelled"}
    eventually(lambda: runner.metric("renders_running") == 0, "the work stops")
    assert other.cancel(job).json()["status"] == "cancelled"
    assert runner.result(job).status == 409


def test_deleting_a_finished_job_removes_it(fleet):
    daemon = fleet.start()
    job = daemon.submit(solid("#f00"))
    assert_solid(daemon.result(job), RED)
    assert daemon.cancel(job).status == 204
    assert daemon.request("GET", f"/v1/jobs/{job}").status == 404
    assert fleet.job_files() == []


def test_the_queue_is_bounded_and_ordered_by_priority(fleet):
    daemon = fleet.start("--queue-size", 3)
    running = occupy(daemon)
    low, dropped, normal = (daemon.submit(endless(priority=name)) for name in ("low", "normal", "normal"))
    refused = daemon.post("/v1/jobs", solid("#f00"))
    assert refused.status == 429 and refused.headers["Retry-After"] and "queue-size" in refused.json()["detail"]
    assert daemon.cancel(dropped).json()["attempts"] == 0
    assert_solid(daemon.result(daemon.submit(solid("#f00", priority="high"))), RED)
    daemon.cancel(running[0])
    daemon.await_running(normal)
    assert daemon.job(low)["status"] == "queued"
    daemon.cancel(running[1])
    daemon.await_running(low)


def test_a_deadline_ends_a_job_whether_it_runs_or_waits(fleet):
    daemon = fleet.start()
    assert daemon.result(daemon.submit(endless(timeout_ms=300))).status == 504
    eventually(lambda: daemon.metric("renders_running") == 0, "the work stops")
    occupy(daemon)
    waiting = daemon.submit(solid("#f00", timeout_ms=100))
    assert daemon.result(waiting).status == 504
    assert daemon.job(waiting)["attempts"] == 0


def test_the_server_caps_the_deadline(fleet):
    daemon = fleet.start("--max-job-timeout-ms", 300)
    late = daemon.result(daemon.submit(endless(timeout_ms=3600000)))
    assert late.status == 504 and "max-job-timeout-ms" in late.json()["detail"]


def test_an_idempotency_key_makes_one_job(fleet):
    daemons, key = [fleet.start(), fleet.start()], {"Idempotency-Key": "order 1 %s 'x'"}

    def send(daemon, color="#0000ff"):
        body, headers = multipart({"a.png": png(color)}, flat_view([wall(paint("Unlit", _MainTex="a.png"))]))
        return daemon.post("/v1/jobs", body, headers | key)

    with ThreadPoolExecutor(8) as pool:
        (job,) = {reply.json()["id"] for reply in pool.map(send, daemons * 4)}
    assert_solid(daemons[0].result(job), BLUE)
    eventually(lambda: fleet.job_files() == ["result"], "only one result is left")
    assert send(daemons[1]).json()["status"] == "done"
    changed = send(daemons[1], "#ff0000")
    assert changed.status == 409 and "Idempotency-Key" in changed.json()["detail"]


def test_expiry_frees_the_record_the_files_and_the_key(fleet):
    daemon, key = fleet.start("--job-expiry-seconds", 1), {"Idempotency-Key": "k"}
    job = daemon.submit(solid("#f00"), key)
    eventually(lambda: not (fleet.data_dir / "jobs" / job).exists(), "the folder goes")
    assert daemon.request("GET", f"/v1/jobs/{job}").status == 404
    assert daemon.submit(solid("#00f"), key) != job


def test_old_files_without_a_job_are_removed(fleet):
    old, recent = fleet.data_dir / "jobs" / ("a" * 32), fleet.data_dir / "jobs" / ("b" * 32)
    for folder in old, recent:
        folder.mkdir(parents=True)
        (folder / "request").touch()
    os.utime(old, (0, 0))
    fleet.start()
    eventually(lambda: not old.exists(), "the old folder goes")
    assert recent.exists()


def test_jobs_survive_a_crash_with_their_files(fleet):
    victim = fleet.start()
    done = victim.submit(solid("#f00"))
    victim.result(done)
    asset = victim.post("/v1/assets", png("#ff0000"))
    form = multipart({"part.png": png("#0000ff")},
                     endless(cover(-1, _MainTex=asset.json()["ref"]), cover(1, _MainTex="part.png")))
    jobs = [victim.await_running(victim.submit(*form)) for _ in range(2)] + [victim.submit(*form)]
    assert victim.request("DELETE", asset.headers["Location"]).status == 204
    victim.crash()
    fleet.lighten()
    heir = fleet.start()
    for job in jobs:
        picture = heir.result(job).image()[..., :3]
        assert (picture[:, :1024] == RED).all() and (picture[:, 1024:] == BLUE).all()
    assert [heir.job(job)["attempts"] for job in jobs] == [2, 2, 1]
    assert_solid(heir.result(done), RED)


def test_a_running_daemon_takes_over_from_a_dead_one(fleet):
    victim = fleet.start()
    job = victim.await_running(victim.submit(endless()))
    heir = fleet.start()
    victim.crash()
    fleet.lighten()
    assert_solid(heir.result(job), GREEN)
    assert heir.job(job)["attempts"] == 2


def test_a_job_that_keeps_killing_its_daemon_fails(fleet):
    daemon = fleet.start("--job-attempts", 2)
    job = daemon.submit(endless())
    for attempt in 1, 2:
        daemon.await_running(job, attempt)
        daemon.crash()
        daemon = fleet.start("--job-attempts", 2)
    failure = daemon.result(job)
    assert failure.status == 500 and "job-attempts" in failure.json()["detail"]
    assert daemon.job(job)["attempts"] == 2


def test_a_drain_hands_jobs_back_without_counting_an_attempt(fleet):
    leaver = fleet.start()
    jobs = occupy(leaver) + [leaver.submit(endless())]
    leaver.process.terminate()
    assert leaver.process.wait(60) == 0
    fleet.lighten()
    heir = fleet.start()
    for job in jobs:
        assert_solid(heir.result(job), GREEN)
        assert heir.job(job)["attempts"] == 1


def test_daemons_share_the_work_and_run_each_job_once(fleet):
    daemons = [fleet.start() for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        jobs = list(pool.map(lambda n: daemons[n % 3].submit(solid(f"#{n:02x}0000")), range(60)))
    for n, job in enumerate(jobs):
        assert_solid(daemons[(n + 1) % 3].result(job), (n, 0, 0))
        assert daemons[0].job(job)["attempts"] == 1
    eventually(lambda: sum(daemon.metric("jobs_done_total") for daemon in daemons) == 60, "all are counted")


def test_waiting_does_not_use_up_the_servers_limit(fleet):
    victim = fleet.start()
    occupy(victim)
    waiting = victim.submit(solid("#f00", priority="low"))
    patient = victim.submit(solid("#f00", priority="low", timeout_ms=3600000))
    victim.process.terminate()
    victim.process.wait()
    heir = fleet.start("--max-job-timeout-ms", 1000)
    for job in waiting, patient:
        assert_solid(heir.result(job), RED)


def test_an_outage_uses_up_only_a_deadline_that_the_scene_set(fleet):
    victim = fleet.start("--max-job-timeout-ms", 1500)
    open_ended, limited = victim.submit(endless()), victim.submit(endless(timeout_ms=1500))
    victim.process.terminate()
    victim.process.wait()
    fleet.lighten()
    time.sleep(1.5)
    heir = fleet.start()
    assert_solid(heir.result(open_ended), GREEN)
    assert heir.result(limited).status == 504


def test_only_a_daemon_with_a_token_lists_jobs(fleet):
    daemon = fleet.start()
    job = daemon.submit(solid("#f00"))
    refused = daemon.request("GET", "/v1/jobs")
    assert refused.status == 403 and "token" in refused.json()["detail"] and job.encode() not in refused.body
    guarded = fleet.start("--token", TOKEN)
    assert guarded.request("GET", "/v1/jobs", None, {"Authorization": "Bearer wrong"}).status == 401
    assert [state["id"] for state in guarded.listed()] == [job]


def test_jobs_are_listed_by_status_and_in_pages(fleet):
    daemon = fleet.start("--token", TOKEN)
    assert daemon.request("GET", "/v1/jobs").json() == {"jobs": []}
    jobs = {"done": [daemon.submit(solid("#f00")) for _ in range(3)],
            "failed": [daemon.submit(flat_view([wall(paint("Unlit", _MainTex="absent.png"))]))]}
    for job in jobs["done"] + jobs["failed"]:
        daemon.result(job)
    jobs["running"] = occupy(daemon)
    jobs["queued"] = [daemon.submit(solid("#f00")) for _ in range(5)]
    jobs["cancelled"] = [daemon.cancel(jobs["queued"].pop(2)).json()["id"]]
    for status, ids in jobs.items():
        assert sorted(state["id"] for state in daemon.listed(f"status={status}&limit=2")) == sorted(ids)
    everything = daemon.listed("limit=3")
    assert sorted(state["id"] for state in everything) == sorted(sum(jobs.values(), []))
    assert everything == sorted(everything, key=lambda state: (state["created_at"], state["id"]))
    assert all(state == daemon.job(state["id"]) for state in everything if state["status"] != "running")

    first = daemon.request("GET", "/v1/jobs?status=done&limit=2").json()
    for state in first["jobs"]:
        daemon.cancel(state["id"])
    last = daemon.request("GET", first["next"]).json()
    assert len(last["jobs"]) == 1 and "next" not in last
    for query in "status=over", "status=", "limit=0", "limit=1001", "limit=2x", "limit=-1", "after=1", "after=1-z":
        refused = daemon.request("GET", f"/v1/jobs?{query}")
        assert refused.status == 400 and query.split("=")[0] in refused.json()["detail"]

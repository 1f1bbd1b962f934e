"""What rasterd 0.1.0 stored opens whole."""
from types import SimpleNamespace

import pytest
from format_one import CANCELLED, DONE, FAILED, HOUR_MS, QUEUED, RUNNING, FormatOne
from harness import multipart
from job_tools import BLUE, GREEN, RED, TOKEN, Fleet, assert_solid, eventually, png, solid
from scenes import flat_view, paint, wall

ERROR = {"type": "urn:rasterd:problem:bad_scene", "title": "The scene is not valid", "status": 422, "code": "bad_scene",
         "detail": 'unknown texture or file "no.png"', "pointer": "/objects/0/material/properties/_MainTex"}
PARTS = {"part.png": png("#0000ff")}


@pytest.fixture(params=["sqlite", "redis"])
def fleet(request, tmp_path):
    with Fleet(tmp_path, request.param) as running:
        yield running


def textured(name, **job):
    return flat_view([wall(paint("Unlit", _MainTex=name))], job=job)


def store_jobs(fleet, age_ms):
    old = FormatOne(fleet.data_dir)
    kept, deleted = old.asset(png("#ff0000")), old.asset(png("#00ff00"))
    jobs = SimpleNamespace(
        done=old.job(DONE, solid("#f00"), age_ms, key="first", image=png("#ff0000")),
        failed=old.job(FAILED, textured("no.png"), age_ms, error=ERROR),
        running=old.job(RUNNING, solid("#0f0"), age_ms),
        cancelled=old.job(CANCELLED, solid("#f00"), age_ms),
        form=old.job(QUEUED, textured("part.png", priority="low"), age_ms, parts=PARTS, key="second"),
        pinned=old.job(QUEUED, textured(f"sha256:{deleted.name}", priority="high"), age_ms, pins=[deleted]),
        overdue=old.job(QUEUED, solid("#f00", timeout_ms=5000), age_ms))
    deleted.unlink()
    old.save(fleet.redis)
    return jobs, kept.name


def assert_pictures(daemon, jobs):
    for job, color in (jobs.done, RED), (jobs.running, GREEN), (jobs.form, BLUE), (jobs.pinned, GREEN):
        assert_solid(daemon.result(job), color)
    assert daemon.result(jobs.overdue).status == 504
    assert [daemon.job(job)["priority"] for job in (jobs.form, jobs.running, jobs.pinned)] == ["low", "normal", "high"]


def assert_whole(daemon, jobs, asset):
    assert_pictures(daemon, jobs)
    result = daemon.result(jobs.done)
    assert (result.headers["ETag"], result.warnings()) == ('"11dbce055997cf33"', ["something was approximated"])
    assert (daemon.result(jobs.failed).status, daemon.result(jobs.failed).json()) == (422, ERROR)
    assert daemon.job(jobs.cancelled)["status"] == "cancelled"
    assert daemon.job(jobs.running)["attempts"] == 2
    assert daemon.submit(solid("#f00"), {"Idempotency-Key": "first"}) == jobs.done
    body, headers = multipart(PARTS, textured("part.png", priority="low"))
    assert daemon.submit(body, headers | {"Idempotency-Key": "second"}) == jobs.form
    assert daemon.request("GET", f"/v1/assets/{asset}").body == png("#ff0000")


def lose_store(fleet):
    if fleet.redis:
        fleet.redis.command("FLUSHALL")
    for path in fleet.data_dir.glob("jobs.db*"):
        path.unlink()


def test_every_kind_of_job_opens_and_then_outlives_its_store(fleet):
    jobs, asset = store_jobs(fleet, age_ms=60000)
    daemon = fleet.start("--token", TOKEN)
    assert_whole(daemon, jobs, asset)
    before = daemon.listed()
    assert [state["id"] for state in before] == list(vars(jobs).values())
    assert [state["id"] for state in daemon.listed("status=failed")] == [jobs.failed, jobs.overdue]
    eventually(lambda: all((fleet.data_dir / "jobs" / job / "record").exists()
                           for job in (jobs.done, jobs.failed, jobs.cancelled, jobs.overdue)), "the records are saved")
    eventually(lambda: daemon.metric("job_bytes") >= 7 * 8192, "the quota counts them")
    daemon.crash()
    lose_store(fleet)
    daemon = fleet.start("--token", TOKEN)
    assert daemon.listed() == before
    assert_whole(daemon, jobs, asset)
    assert daemon.cancel(jobs.done).status == 204 and not (fleet.data_dir / "jobs" / jobs.done).exists()


def test_a_deadline_that_only_the_server_set_is_lifted(fleet):
    jobs, _ = store_jobs(fleet, age_ms=2 * HOUR_MS)
    assert_pictures(fleet.start(), jobs)


def test_requests_and_results_open_even_without_their_store(fleet):
    jobs, _ = store_jobs(fleet, age_ms=2 * HOUR_MS)
    lose_store(fleet)
    assert_pictures(fleet.start(), jobs)

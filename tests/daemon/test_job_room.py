"""The jobs' quota, and faults of the machine, which are not the job's."""
import contextlib
import json
import os
import resource
import shutil
import subprocess

import pytest
from format_one import CANCELLED, DONE, QUEUED, FormatOne
from harness import multipart
from job_tools import (GREEN, RED, TOKEN, Fleet, assert_raw, assert_solid, cover, endless, eventually, occupy, png,
                       raw, solid)

MIB = 1 << 20


@pytest.fixture(params=["sqlite", "redis"])
def fleet(request, tmp_path):
    with Fleet(tmp_path, request.param) as running:
        yield running


@pytest.fixture
def mount(fleet):
    """Runs mount(8) with a folder last, and undoes it once the daemons have stopped."""
    with contextlib.ExitStack() as mounts:
        def run(*words):
            if subprocess.run(["mount", *words], capture_output=True).returncode:
                pytest.skip("mounting is not allowed here")
            mounts.callback(subprocess.run, ["umount", "--lazy", words[-1]], capture_output=True)
        yield run


@pytest.fixture
def small_disk(fleet, mount):
    """Puts data-dir on 8 MiB of its own. Gives a function that fills the rest, and returns the file that does."""
    fleet.data_dir.mkdir()
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", fleet.data_dir)

    def fill():
        with open(fleet.data_dir / "filler", "wb", 0) as filler, contextlib.suppress(OSError):
            while filler.write(bytes(4096)):
                pass
        return fleet.data_dir / "filler"
    return fill


def disk_use(fleet):
    return sum(path.stat().st_size for path in fleet.data_dir.glob("jobs/*/*") if path.name == "result")


def limit_files(daemon, size):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def assert_refused(daemon, status, cause):
    daemon.await_readiness({507: "storage_full", 503: "unavailable"}[status])
    refused = daemon.post("/v1/jobs", solid("#f00"))
    assert refused.status == status and cause in refused.json()["detail"]
    assert_solid(daemon.post("/v1/render", solid("#f00")), RED)


def stop(daemon):
    daemon.process.terminate()
    assert daemon.process.wait(60) == 0


def test_accepted_jobs_wait_for_the_quota_and_no_result_is_dropped(fleet):
    daemon = fleet.start("--job-quota-mib", 3, "--token", TOKEN)
    running = occupy(daemon)
    jobs = [daemon.submit(raw(1)) for _ in range(12)]
    for job in running:
        daemon.cancel(job)
    eventually(lambda: len(daemon.listed("status=done")) == 2, "two results fit")
    assert_refused(daemon, 507, "job-quota-mib")
    eventually(lambda: 2 * MIB < daemon.metric("job_bytes") <= daemon.metric("job_quota_bytes"), "the metric follows")
    assert daemon.metric("job_quota_bytes") == 3 * MIB
    while jobs:
        for state in eventually(lambda: daemon.listed("status=done"), "a deletion lets another job finish"):
            assert disk_use(fleet) <= 3 * MIB and state["attempts"] == 1
            assert_raw(daemon.result(state["id"]), 1)
            assert daemon.cancel(state["id"]).status == 204
            jobs.remove(state["id"])
    daemon.await_readiness(None)
    eventually(lambda: daemon.metric("job_bytes") == 2 * 8192, "only the two cancelled jobs count")


def test_daemons_share_the_quota_and_expiry_frees_it(fleet):
    daemons = [fleet.start("--job-quota-mib", 2, "--job-expiry-seconds", 2) for _ in range(2)]
    first = daemons[0].submit(raw(1))
    expiry = daemons[0].job(first, wait=60)["expires_at"]
    second = daemons[1].job(daemons[1].submit(raw(1)), wait=60)
    assert second["status"] == "done" and second["finished_at"] >= expiry


def test_requests_count_and_cannot_block_their_own_results(fleet):
    daemon = fleet.start("--job-quota-mib", 2)
    running = occupy(daemon)
    padded = json.dumps(raw(1)) + " " * (MIB * 3 // 5)
    jobs = [daemon.submit(padded) for _ in range(3)]
    assert daemon.post("/v1/jobs", padded).status == 507
    for job in running:
        daemon.cancel(job)
    while jobs:
        done = eventually(lambda: [job for job in jobs if daemon.job(job)["status"] == "done"], "one more is done")[0]
        daemon.cancel(done)
        jobs.remove(done)


def test_a_result_larger_than_the_whole_quota_fails(fleet):
    daemon = fleet.start("--job-quota-mib", 1)
    failure = daemon.result(daemon.submit(raw(2)))
    assert failure.status == 507 and "job-quota-mib" in failure.json()["detail"]
    assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)


def test_an_asset_counts_for_no_job(fleet):
    daemon = fleet.start("--job-quota-mib", 1)
    ref = daemon.post("/v1/assets", png("#00ff00") + os.urandom(2 * MIB)).json()["ref"]
    fleet.lighten()
    assert_solid(daemon.result(daemon.submit(endless(cover(_MainTex=ref)))), GREEN)


def test_a_job_waits_for_room_and_smaller_ones_pass_it(fleet):
    daemon = fleet.start()
    running = occupy(daemon)
    limit_files(daemon, 2 * MIB)
    assert daemon.post("/v1/jobs", json.dumps(solid("#f00")) + " " * (3 * MIB)).status == 507
    assert fleet.job_files() == ["request"] * 2
    key = {"Idempotency-Key": "large"}
    large, small = daemon.submit(raw(4), key), daemon.submit(solid("#f00"))
    daemon.cancel(running[0])
    assert_solid(daemon.result(small), RED)
    assert_refused(daemon, 507, "full")
    assert daemon.submit(raw(4), key) == large
    renders = daemon.metric('stage_seconds_count{stage="render"}')
    assert daemon.job(large, wait=1.5)["status"] in ("queued", "running")
    assert daemon.metric('stage_seconds_count{stage="render"}') == renders
    limit_files(daemon, resource.RLIM_INFINITY)
    assert_raw(daemon.result(large), 4)
    assert daemon.job(large)["attempts"] == 1
    daemon.await_readiness(None)


def test_cancelling_the_job_that_waits_for_room_lets_new_ones_in(fleet):
    daemon = fleet.start()
    limit_files(daemon, 2 * MIB)
    large = daemon.submit(raw(4))
    assert_refused(daemon, 507, "full")
    assert daemon.cancel(large).json()["status"] == "cancelled"
    assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)


def test_the_queue_outlives_a_full_disk(fleet, small_disk):
    daemon = fleet.start()
    running = occupy(daemon)
    jobs = [daemon.submit(raw(1)) for _ in range(4)]
    filler = small_disk()
    for job in running:
        assert daemon.cancel(job).json()["status"] == "cancelled"
    assert_refused(daemon, 507, "full")
    assert daemon.job(jobs[0], wait=1)["status"] in ("queued", "running")
    filler.unlink()
    for job in jobs:
        assert_raw(daemon.result(job), 1)
    assert [daemon.job(job)["status"] for job in running] == ["cancelled"] * 2


def test_a_daemon_started_on_a_full_disk_serves_and_deletes(fleet, small_disk):
    daemon = fleet.start()
    tiny, large = daemon.submit(solid("#f00")), daemon.submit(raw(1))
    failed = daemon.submit(*multipart({}, endless(cover(_MainTex="absent.png"))))
    before = {job: daemon.job(job, wait=60) for job in (tiny, large, failed)}
    stop(daemon)
    small_disk()
    daemon = fleet.start("--token", TOKEN)
    assert_refused(daemon, 507, "full")
    assert {state["id"]: state for state in daemon.listed()} == before
    assert {job: daemon.job(job) for job in before} == before
    assert_solid(daemon.result(tiny), RED)
    assert_raw(daemon.result(large), 1)
    assert [daemon.cancel(job).status for job in (tiny, large)] == [204, 204]
    daemon.await_readiness(None)
    assert [daemon.request("GET", f"/v1/jobs/{job}").status for job in (tiny, large)] == [404, 404]
    assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)


def test_what_the_first_release_left_on_a_full_disk_is_served(fleet, small_disk):
    old = FormatOne(fleet.data_dir)
    done = old.job(DONE, solid("#f00"), 1000, image=png("#ff0000") + bytes(MIB))
    cancelled, queued = old.job(CANCELLED, solid("#f00"), 1000), old.job(QUEUED, solid("#0f0"), 1000)
    old.save(fleet.redis)
    small_disk()
    daemon = fleet.start("--token", TOKEN)
    assert [state["id"] for state in daemon.listed()] == [done, cancelled, queued]
    assert daemon.job(cancelled)["status"] == "cancelled"
    assert_solid(daemon.result(done), RED)
    assert daemon.cancel(done).status == 204
    assert_solid(daemon.result(queued), GREEN)


def test_results_expire_after_a_start_on_a_full_disk(fleet, small_disk):
    daemon = fleet.start("--job-expiry-seconds", 2)
    daemon.result(daemon.submit(raw(1)))
    stop(daemon)
    small_disk()
    daemon = fleet.start()
    eventually(lambda: fleet.job_files() == [], "the result expires")
    daemon.await_readiness(None)


def test_jobs_wait_while_their_folder_is_read_only(fleet, mount):
    daemon = fleet.start()
    done = daemon.submit(solid("#f00"))
    daemon.result(done)
    running, waiting = occupy(daemon), daemon.submit(solid("#f00"))
    folder = fleet.data_dir / "jobs"
    mount("--bind", "-o", "ro", folder, folder)
    assert_refused(daemon, 503, "Read-only")
    daemon.cancel(running[0])
    assert daemon.job(waiting, wait=0.5)["status"] == "queued"
    assert daemon.cancel(done).status == 503
    assert_solid(daemon.result(done), RED)
    subprocess.run(["umount", "--lazy", folder], check=True)
    assert_solid(daemon.result(waiting), RED)
    eventually(lambda: os.listdir(folder / running[0]) == ["record"], "the cancellation reaches the volume")


@pytest.mark.parametrize("part", ["", "jobs"])
def test_jobs_wait_while_their_folder_is_away(fleet, part, tmp_path):
    daemon = fleet.start()
    done = daemon.submit(solid("#f00"))
    daemon.result(done)
    running, waiting = occupy(daemon), daemon.submit(solid("#f00"))
    (fleet.data_dir / part).rename(tmp_path / "away")
    assert_refused(daemon, 503, "data-dir")
    assert daemon.request("GET", "/readyz").status == 200
    assert daemon.request("GET", f"/v1/jobs/{done}").status == daemon.post("/v1/assets", b"x").status == 503
    assert not (fleet.data_dir / part).exists()
    (tmp_path / "away").rename(fleet.data_dir / part)
    assert daemon.cancel(running[0]).status == 200
    for job in waiting, done:
        assert_solid(daemon.result(job), RED)


def test_a_job_whose_own_folder_is_away_holds_up_no_other(fleet, tmp_path):
    daemon = fleet.start()
    running, unlucky, other = occupy(daemon), daemon.submit(solid("#f00")), daemon.submit(solid("#0f0"))
    (fleet.data_dir / "jobs" / unlucky).rename(tmp_path / "away")
    daemon.cancel(running[0])
    assert_solid(daemon.result(other), GREEN)
    daemon.await_log(f"job {unlucky} waits")
    (tmp_path / "away").rename(fleet.data_dir / "jobs" / unlucky)
    assert_solid(daemon.result(unlucky), RED)


def test_a_job_waits_for_a_library_that_is_away(fleet, tmp_path):
    daemon = fleet.start()
    fleet.lighten()
    fleet.library.rename(tmp_path / "away")
    job = daemon.submit(endless())
    daemon.await_log(f"job {job} waits")
    (tmp_path / "away").rename(fleet.library)
    assert_solid(daemon.result(job), GREEN)


def test_a_deleted_data_folder_starts_afresh(tmp_path):
    with Fleet(tmp_path, "sqlite") as fleet:
        daemon = fleet.start()
        daemon.result(daemon.submit(solid("#f00")))
        eventually(lambda: shutil.rmtree(fleet.data_dir, ignore_errors=True) or not fleet.data_dir.exists(), "it goes")
        assert_solid(daemon.result(daemon.submit(solid("#0f0"))), GREEN)


def test_a_daemon_without_the_fleets_volume_touches_no_job(tmp_path):
    with Fleet(tmp_path, "redis") as fleet:
        member = fleet.start()
        running, waiting = occupy(member), member.submit(solid("#f00"))
        stranger = fleet.start(data_dir=tmp_path / "other")
        assert stranger.request("GET", "/readyz").status == 503
        assert_refused(stranger, 503, "volume")
        assert stranger.cancel(waiting).status == 503
        assert member.job(waiting, wait=0.5)["status"] == "queued"
        fleet.redis.command("FLUSHALL")
        assert stranger.post("/v1/jobs", solid("#f00")).status == 503
        assert [member.job(job)["status"] in ("queued", "running") for job in running] == [True, True]
        (tmp_path / "other").symlink_to(fleet.data_dir)
        stranger.await_readiness(None)
        for job in running:
            stranger.cancel(job)
        assert_solid(stranger.result(waiting), RED)

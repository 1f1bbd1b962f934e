"""A store that loses its records is rebuilt from the volume."""
import pytest
from job_tools import GREEN, RED, TOKEN, Fleet, assert_solid, cover, endless, eventually, occupy, solid


def lose_by_flush(fleet, daemon):
    fleet.redis.command("FLUSHALL")
    return daemon


def lose_by_kill(fleet, daemon):
    fleet.redis.stop()
    fleet.redis.start()
    eventually(lambda: daemon.request("GET", "/v1/jobs").status == 200, "it reconnects")
    return daemon


def lose_with_the_daemon(fleet, daemon):
    daemon.crash()
    if fleet.redis:
        fleet.redis.command("FLUSHALL")
    for path in fleet.data_dir.glob("jobs.db*"):
        path.unlink()
    return fleet.start("--token", TOKEN)


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path, "redis", durable=False) as running:
        yield running


@pytest.mark.parametrize("store, lose", [("redis", lose_by_flush), ("redis", lose_by_kill),
                                         ("redis", lose_with_the_daemon), ("sqlite", lose_with_the_daemon)])
def test_every_record_comes_back_as_it_was(tmp_path, store, lose):
    with Fleet(tmp_path, store, durable=False) as fleet:
        daemon, key = fleet.start("--token", TOKEN), {"Idempotency-Key": "k"}
        done, deleted = daemon.submit(solid("#f00"), key), daemon.submit(solid("#f00"))
        failed = daemon.submit(endless(cover(_MainTex="absent.png")))
        for job in done, deleted, failed:
            daemon.result(job)
        daemon.cancel(deleted)
        running = [daemon.await_running(daemon.submit(endless())) for _ in range(2)]
        names = "low", "normal", "low", "normal", "normal", "normal", "low"
        waiting = [daemon.submit(solid("#0f0", priority=name)) for name in names]
        cancelled = daemon.cancel(waiting.pop(3)).json()["id"]
        before = {job: daemon.job(job) for job in [done, failed, cancelled, *waiting]}
        eventually(lambda: fleet.job_files().count("request") == 8, "the endings are on the volume")

        daemon = lose(fleet, daemon)
        assert daemon.submit(solid("#f00"), key) == done
        late = daemon.submit(solid("#0f0"))
        assert {job: daemon.job(job) for job in before} == before
        assert sorted(state["id"] for state in daemon.listed()) == sorted([*before, *running, late])
        assert_solid(daemon.result(done), RED)
        assert daemon.result(failed).json() == before[failed]["error"]
        eventually(lambda: daemon.metric("job_bytes") == 12 * 8192, "the quota counts them all")

        for job in running:
            daemon.await_running(job)
        daemon.cancel(running[0])
        order = [waiting[1], waiting[3], waiting[4], late, waiting[0], waiting[2], waiting[5]]
        for job in order:
            assert_solid(daemon.result(job), GREEN)
        started = [daemon.job(job)["started_at"] for job in order]
        assert started == sorted(started)


def test_a_redis_that_goes_back_to_a_snapshot_catches_up(fleet):
    daemon = fleet.start("--token", TOKEN)
    deleted = daemon.submit(solid("#f00"))
    daemon.result(deleted)
    running, done, cancelled = occupy(daemon), daemon.submit(solid("#f00")), daemon.submit(solid("#f00"))
    fleet.redis.command("SAVE")
    for job in deleted, cancelled, *running:
        daemon.cancel(job)
    daemon.result(done)
    daemon.result(daemon.submit(solid("#0f0")))
    before = daemon.listed()
    assert lose_by_kill(fleet, daemon).listed() == before and len(before) == 5


def test_a_deadline_and_an_expiry_outlive_the_store(fleet):
    daemon = fleet.start("--job-expiry-seconds", 2)
    done = daemon.submit(solid("#f00"))
    daemon.result(done)
    occupy(daemon)
    hurried = daemon.submit(solid("#f00", priority="low", timeout_ms=1000))
    daemon = lose_with_the_daemon(fleet, daemon)
    eventually(lambda: not (fleet.data_dir / "jobs" / done).exists(), "the result expires")
    eventually(lambda: daemon.request("GET", f"/v1/jobs/{hurried}/result").status in (504, 404), "the deadline holds")


def test_an_evicted_record_comes_back(fleet):
    daemon = fleet.start()
    running, waiting = occupy(daemon), daemon.submit(solid("#f00"))
    fleet.redis.command("DEL", f"rasterd:job:{waiting}")
    assert daemon.job(waiting)["status"] == "queued"
    daemon.cancel(running[0])
    assert_solid(daemon.result(waiting), RED)


def test_a_fleet_rebuilds_together_and_runs_each_job_once(fleet):
    first = fleet.start()
    running = occupy(first)
    jobs = [first.submit(solid(f"#{n:02x}0000", priority="low")) for n in range(30)]
    first.crash()
    fleet.redis.command("FLUSHALL")
    fleet.lighten()
    daemons = [fleet.start() for _ in range(3)]
    for n, job in enumerate(jobs):
        assert_solid(daemons[n % 3].result(job), (n, 0, 0))
    total = len(running + jobs)
    eventually(lambda: sum(daemon.metric("jobs_done_total") for daemon in daemons) == total, "all are counted")

"""What is particular to SQLite or to Redis."""
import contextlib
import resource
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BINARY, free_port
from job_tools import GREEN, RED, Fleet, JobDaemon, Redis, assert_solid, endless, eventually, occupy, solid


@pytest.fixture
def embedded(tmp_path):
    with Fleet(tmp_path, "sqlite") as running:
        yield running


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path, "redis") as running:
        yield running


def refusal(data_dir, *flags):
    """What a daemon that must not start says."""
    run = subprocess.run([BINARY, "serve", "--listen", f"127.0.0.1:{free_port()}", "--data-dir", data_dir, *flags],
                         capture_output=True, text=True, timeout=60)
    assert run.returncode > 0
    return run.stderr


def test_the_data_folder_is_made_only_when_needed(embedded):
    daemon = embedded.start()
    assert_solid(daemon.post("/v1/render", solid("#f00")), RED)
    assert daemon.request("GET", "/v1/jobs/" + "0" * 32).status == 404
    assert not embedded.data_dir.exists()


def test_a_newer_database_is_refused_and_left_alone(embedded):
    with JobDaemon(data_dir=embedded.data_dir) as daemon:
        daemon.result(daemon.submit(solid("#f00")))
    path = embedded.data_dir / "jobs.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    assert "format version 2, from a newer rasterd" in refusal(embedded.data_dir)
    assert path.read_bytes() == before


def test_a_damaged_database_stops_only_jobs(embedded):
    embedded.data_dir.mkdir()
    (embedded.data_dir / "jobs.db").write_bytes(b"not a database" * 100)
    daemon = embedded.start()
    refused = daemon.post("/v1/jobs", solid("#f00"))
    assert refused.status == 503 and "jobs.db" in refused.json()["detail"]
    assert_solid(daemon.post("/v1/render", solid("#f00")), RED)


def test_deleting_a_job_frees_its_result_even_if_the_database_cannot_grow(embedded):
    daemon = embedded.start("--log-level", "error")
    job = daemon.submit(solid("#f00"))
    daemon.result(job)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert daemon.cancel(job).status == 204
    assert embedded.job_files() == [] and daemon.request("GET", f"/v1/jobs/{job}").status == 404
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def test_a_job_is_read_while_another_process_writes(embedded):
    daemon = embedded.start()
    job = daemon.submit(solid("#f00"))
    daemon.result(job)
    with contextlib.closing(sqlite3.connect(embedded.data_dir / "jobs.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with ThreadPoolExecutor() as pool:
            submission = pool.submit(daemon.submit, solid("#0f0"))
            eventually(lambda: "request" in embedded.job_files(), "the submission waits for the database")
            assert daemon.job(job)["status"] == "done" and not submission.done()
            other.execute("ROLLBACK")
            assert_solid(daemon.result(submission.result()), GREEN)


def test_the_length_of_the_queue_is_kept_and_not_counted(embedded):
    daemon = embedded.start("--max-queued-jobs", 5001)
    occupy(daemon)
    with contextlib.closing(sqlite3.connect(embedded.data_dir / "jobs.db", timeout=60)) as other, other:
        other.executemany("INSERT INTO jobs (id, priority, created, due, fingerprint, rank) VALUES (?, 0, 1, ?, '', 1)",
                          ((f"{n:032x}", 1 << 47) for n in range(5000)))
    last = daemon.submit(solid("#f00"))
    assert daemon.post("/v1/jobs", solid("#f00")).status == 429
    daemon.cancel(last)
    assert_solid(daemon.result(daemon.submit(solid("#f00", priority="high"))), RED)
    eventually(lambda: daemon.metric("jobs_queued") == 5000, "the metric follows")


def test_a_damaged_request_fails_its_job(embedded):
    victim = embedded.start()
    job = victim.submit(endless())
    victim.crash()
    request = embedded.data_dir / "jobs" / job / "request"
    request.write_bytes(request.read_bytes()[:-3])
    assert "cannot read the job's request" in embedded.start().result(job).json()["detail"]


def test_the_neighbour_of_a_crashing_job_gets_its_last_attempt_apart(embedded):
    daemon = embedded.start("--job-attempts", 2)
    crasher, neighbour = (daemon.await_running(daemon.submit(endless())) for _ in range(2))
    daemon.crash()
    daemon = embedded.start("--job-attempts", 2)
    daemon.await_running(crasher, attempts=2)
    assert daemon.job(neighbour, wait=0.5)["attempts"] == 1
    daemon.crash()
    embedded.lighten()
    daemon = embedded.start("--job-attempts", 2)
    assert daemon.result(crasher).status == 500
    assert_solid(daemon.result(neighbour), GREEN)


def test_newer_data_in_redis_is_refused(fleet):
    fleet.redis.command("SET", "rasterd:format", "2")
    assert "format version 2, from a newer rasterd" in refusal(fleet.data_dir, "--redis", fleet.redis.url)


def test_a_malformed_url_is_refused_without_quoting_it(tmp_path):
    message = refusal(tmp_path, "--redis", "redis://:hunter2@127.0.0.1:port")
    assert "redis://" in message and "hunter2" not in message


def test_the_url_gives_a_password_and_a_database(tmp_path):
    redis = Redis(tmp_path, password="p@ss w/rd")
    try:
        with JobDaemon("--redis", f"redis://:p%40ss%20w%2Frd@127.0.0.1:{redis.port}/3") as daemon:
            assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)
        assert redis.command("DBSIZE") == "0" and redis.command("GET", "rasterd:format", database=3) == "1"
        with JobDaemon("--redis", f"redis://:hunter2@127.0.0.1:{redis.port}") as daemon:
            refused = daemon.post("/v1/jobs", solid("#f00"))
            assert refused.status == 503 and "WRONGPASS" in refused.json()["detail"]
            assert "hunter2" not in daemon.log.read_text()
    finally:
        redis.stop()


def assert_only_jobs_are_down(daemon, job):
    for method, path in ("POST", ""), ("GET", f"/{job}?wait=60"), ("GET", f"/{job}/result"), ("DELETE", "/" + "0" * 32):
        refused = daemon.request(method, "/v1/jobs" + path, solid("#f00") if method == "POST" else None)
        assert refused.status == 503 and refused.headers["Retry-After"] and "Redis" in refused.json()["detail"]
    assert_solid(daemon.post("/v1/render", solid("#f00")), RED)
    assert daemon.request("GET", "/readyz").status == 200


def test_daemons_ride_out_a_restart_of_redis(fleet):
    early = fleet.start()
    job = early.await_running(early.submit(endless()))
    fleet.redis.stop()
    late = fleet.start()
    for daemon in early, late:
        assert_only_jobs_are_down(daemon, job)
    fleet.redis.start()
    for daemon in early, late:
        eventually(lambda: daemon.request("GET", f"/v1/jobs/{job}").status == 200, "it reconnects")
        assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)
    assert (late.job(job)["status"], late.job(job)["attempts"]) == ("running", 1)


def test_a_silent_redis_times_out(fleet):
    daemon = fleet.start()
    job = daemon.submit(solid("#f00"))
    fleet.redis.process.send_signal(signal.SIGSTOP)
    assert_only_jobs_are_down(daemon, job)
    fleet.redis.process.send_signal(signal.SIGCONT)
    eventually(lambda: daemon.request("GET", f"/v1/jobs/{job}").status == 200, "it reconnects")
    assert_solid(daemon.result(job), RED)


def test_a_full_redis_is_a_507(fleet):
    daemon = fleet.start()
    job = daemon.submit(solid("#f00"))
    daemon.result(job)
    fleet.redis.command("CONFIG", "SET", "maxmemory", "1")
    assert daemon.post("/v1/jobs", solid("#f00")).status == 507
    daemon.await_readiness("storage_full")
    assert_solid(daemon.result(job), RED)
    assert daemon.cancel(job).status == 204
    assert fleet.job_files() == []


def test_accepted_jobs_go_on_in_a_full_redis(fleet):
    daemon = fleet.start()
    running, waiting = occupy(daemon), daemon.submit(solid("#f00"))
    fleet.redis.command("CONFIG", "SET", "maxmemory", "1")
    assert daemon.cancel(running[0]).status == 200
    assert_solid(daemon.result(waiting), RED)


def test_flushed_scripts_fail_no_request(fleet):
    daemon = fleet.start()
    for _ in range(3):
        fleet.redis.command("SCRIPT", "FLUSH")
        assert_solid(daemon.result(daemon.submit(solid("#f00"))), RED)


def test_a_job_that_a_replica_refuses_leaves_no_files(fleet):
    daemon = fleet.start()
    daemon.result(daemon.submit(solid("#f00")))
    eventually(lambda: fleet.job_files() == ["result"], "the request goes")
    fleet.redis.command("REPLICAOF", "127.0.0.1", str(free_port()))
    assert daemon.post("/v1/jobs", solid("#f00")).status == 503
    daemon.await_readiness("unavailable")
    assert fleet.job_files() == ["result"]


def test_a_long_job_stays_with_its_daemon_until_that_one_freezes(fleet):
    runner = fleet.start()
    job = runner.await_running(runner.submit(endless()))
    other = fleet.start()
    state = other.job(job, wait=10)  # longer than a lease
    assert (state["status"], state["attempts"]) == ("running", 1)
    runner.process.send_signal(signal.SIGSTOP)
    try:
        fleet.lighten()
        assert_solid(other.result(job), GREEN)
    finally:
        runner.process.send_signal(signal.SIGCONT)
    eventually(lambda: runner.metric("renders_running") == 0, "the overtaken attempt stops")
    assert (runner.job(job)["status"], runner.job(job)["attempts"]) == ("done", 2)

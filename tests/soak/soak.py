"""Loads a daemon on loopback with good and bad requests. Fails on a wrong picture, a lost job, an unexpected status,
growing memory, leaked descriptors or an unclean exit."""
import argparse
import statistics
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from pathlib import Path

from job_tools import Fleet
from soak_client import SHOWPIECE, Client

MOST_FAULTS = 20
# Memory may differ by this much between the second quarter of the run and the last.
SLACK_SHARE, SLACK_MIB = 0.1, 8
SLACK_DESCRIPTORS = 8


def resident_mib(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def descriptor_count(daemon):
    return len(list(Path(f"/proc/{daemon.process.pid}/fd").iterdir()))


def keep_acting(client, until, faults):
    while time.monotonic() < until and len(faults) < MOST_FAULTS:
        try:
            client.act()
        except Exception:
            faults.append(traceback.format_exc(limit=-3))
            client.connection.close()
    client.connection.close()


def apply_load(daemon, clients, seconds, faults):
    """Returns samples of the daemon's memory."""
    until = time.monotonic() + seconds
    threads = [threading.Thread(target=keep_acting, args=(client, until, faults), daemon=True) for client in clients]
    for thread in threads:
        thread.start()
    samples = []
    while time.monotonic() < until and len(faults) < MOST_FAULTS and daemon.process.poll() is None:
        samples.append(resident_mib(daemon))
        time.sleep(0.1)
    for thread in threads:
        thread.join()
    return samples


def judge_memory(samples, faults):
    quarter = len(samples) // 4
    if not quarter:
        return faults.append("the run was too short to judge memory")
    early, late = statistics.median(samples[quarter:2 * quarter]), statistics.median(samples[-quarter:])
    print(f"resident memory: {early:.1f} MiB in the second quarter, {late:.1f} MiB in the last, "
          f"{max(samples):.1f} MiB at most")
    if late > early * (1 + SLACK_SHARE) + SLACK_MIB:
        faults.append("memory grew")


def judge_leftovers(daemon, descriptors_before, faults):
    """Once the clients have gone, no work and no descriptor may remain."""
    if daemon.process.poll() is not None:
        return faults.append(f"the daemon died ({daemon.process.returncode}):\n{daemon.log.read_text()[-4000:]}")
    for _ in range(100):
        left = {name: daemon.metric(name) for name in ("renders_running", "queue_depth", "jobs_queued")}
        left["descriptors"] = max(0, descriptor_count(daemon) - descriptors_before - SLACK_DESCRIPTORS)
        if not any(left.values()):
            return
        time.sleep(0.1)
    faults.append(f"left over: {left}")


def soak(daemon, options):
    faults = []
    showpiece = daemon.render(SHOWPIECE)
    descriptors = descriptor_count(daemon)
    clients = [Client(daemon, seed, showpiece) for seed in range(options.clients)]
    samples = apply_load(daemon, clients, options.seconds, faults)

    statuses = sum((client.statuses for client in clients), Counter())
    counts = sum((client.counts for client in clients), Counter())
    print(f"{options.clients} clients for {options.seconds} s, jobs in {options.store}: {statuses.total()} replies")
    print("statuses:", ", ".join(f"{status} x {count}" for status, count in sorted(statuses.items())))
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")
    if counts["jobs accepted"] != counts["jobs accounted for"] or not counts["pictures checked"]:
        faults.append("jobs were lost, or no picture came")
    judge_memory(samples, faults)
    judge_leftovers(daemon, descriptors, faults)
    print(*faults, f"faults: {len(faults)}", sep="\n")
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), options.store) as fleet:
        fleet.write_load(layers=500)
        # The cache, the warm arenas and the kept jobs are bounded tightly, so they fill early in the run.
        daemon = fleet.start("--threads", 0, "--memory-limit", 160, "--cache-mib", 4,
                             "--job-expiry-seconds", 30, "--log-level", "warning")
        return 0 if soak(daemon, options) else 1


if __name__ == "__main__":
    sys.exit(main())

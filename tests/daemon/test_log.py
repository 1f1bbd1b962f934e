"""The log's reader may stall."""
import contextlib
import http.client
import json
import subprocess

from harness import BINARY


@contextlib.contextmanager
def flooded(folder):
    """A daemon that has had more to say than its pipe and buffers hold, and a function that asks it for a path."""
    with subprocess.Popen([BINARY, "serve", "--listen", "0", "--data-dir", folder], stderr=subprocess.PIPE) as process:
        try:
            link = http.client.HTTPConnection(json.loads(process.stderr.readline())["url"][len("http://"):], timeout=60)

            def ask(path):
                link.request("GET", path)
                return link.getresponse().read().decode()

            for _ in range(1500):
                ask("/" + "%01" * 200)
            yield process, ask
        finally:
            process.kill()


def test_a_stalled_reader_costs_lines_and_is_told_so(tmp_path):
    with flooded(tmp_path) as (process, ask):
        dropped = int(ask("/metrics").split("\nrasterd_log_lines_dropped_total ")[1].split()[0])
        assert dropped > 0
        for line in map(json.loads, process.stderr):
            if "dropped" in line["message"]:
                break
            if line.get("path") != "/healthz":
                ask("/healthz")
        assert line["lines"] >= dropped


def test_a_stalled_reader_does_not_keep_the_daemon_from_stopping(tmp_path):
    with flooded(tmp_path) as (process, _):
        process.terminate()
        assert process.wait(60) == 0

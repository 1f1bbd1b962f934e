"""What the benchmarks share: their arguments, a daemon to time, and tables."""
import argparse
import hashlib
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build",
                        help="the folder with rasterd and bench/glpeer; generated files are kept there")
    parser.add_argument("--seed", type=int, default=1, help="picks the generated scenes")
    return parser


def comparison_parser(description, names):
    """For a script that times the named workloads against a peer."""
    parser = argument_parser(description)
    parser.add_argument("--only", choices=names)
    parser.add_argument("--simd", choices=("baseline", "avx2", "avx512"), help="cap rasterd's instruction set")
    parser.add_argument("--json", action="store_true", help="print JSON, and the tables on standard error")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="keep both sides' pictures here")
    return parser


def library_folder(args):
    """Where this seed's generated files are kept. A change to a generator starts a new folder."""
    sources = (HERE / "workloads.py").read_bytes() + (HERE / "models.py").read_bytes()
    folder = args.build / "bench" / f"{hashlib.sha256(sources).hexdigest()[:12]}-{args.seed}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()


def peak_rss_mib(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


class Rasterd(ExitStack):
    """A fresh daemon, and one kept-alive connection to it."""

    def __init__(self, args, *flags, simd=None):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        data = self.enter_context(tempfile.TemporaryDirectory())
        self.log = self.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        self.process = self.enter_context(running(
            [args.build / "rasterd", "serve", "--listen", f"127.0.0.1:{port}", "--library", library_folder(args),
             "--data-dir", data, *flags],
            env=os.environ | ({"RASTERD_SIMD": simd} if simd else {}), stdout=self.log, stderr=self.log))
        self.http = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self.buffer = memoryview(bytearray(256 << 20))
        self.callback(self.http.close)
        deadline = time.monotonic() + 10
        while not self.healthy():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.fail("/healthz never answered")
            time.sleep(.05)

    def fail(self, why):
        self.log.seek(0)
        log = self.log.read()[-2000:]
        self.close()
        sys.exit(f"rasterd: {why}\n{log}".strip())

    def healthy(self):
        try:
            self.http.request("GET", "/healthz")
            return self.http.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            self.http.close()

    def post(self, path, body):
        """Milliseconds from the request's first byte to the reply's last, and the reply until the next call."""
        try:
            if self.http.sock is None:
                self.http.connect()
            start, size = time.perf_counter(), 0
            self.http.request("POST", path, body)
            reply = self.http.getresponse()
            self.headers = reply.headers
            while count := reply.readinto(self.buffer[size:]):
                size += count
            elapsed = 1000 * (time.perf_counter() - start)
        except (OSError, http.client.HTTPException) as error:
            self.fail(repr(error))
        if reply.status != 200:
            self.fail(f"{reply.status} {bytes(self.buffer[:min(size, 500)]).decode(errors='replace')}")
        return elapsed, self.buffer[:size]

    def render(self, scene, **output):
        output = scene["output"] | output
        elapsed, image = self.post("/v1/render", json.dumps(scene | {"output": output}).encode())
        if output.get("format") == "rgba" and len(image) != 4 * output["width"] * output["height"]:
            self.fail(f"an rgba reply of {len(image)} bytes")
        return elapsed, image

    def peak_rss_mib(self):
        return peak_rss_mib(self.process.pid)

    def busy_ms(self):
        """The time that its threads have run so far."""
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e6

    def usage(self):
        """CPU milliseconds and page faults so far, of all threads."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        ticks, faults = int(fields[11]) + int(fields[12]), int(fields[7]) + int(fields[9])
        return 1000 * ticks / os.sysconf("SC_CLK_TCK"), faults


class Table:
    """Prints rows as they come. `columns` maps each key to its heading and its number format."""

    def __init__(self, title, label, columns, file=None):
        self.columns, self.file = columns, file
        print(f"\n{title}", file=file)
        self.line(label, [heading for heading, _ in columns.values()])

    def line(self, label, cells):
        widths = [max(len(heading), 7) + 2 for heading, _ in self.columns.values()]
        print((f"{label:18}" + "".join(map(str.rjust, cells, widths))).rstrip(), file=self.file, flush=True)

    def add(self, label, row):
        self.line(label, [format(row[key], form) if key in row else "" for key, (_, form) in self.columns.items()])

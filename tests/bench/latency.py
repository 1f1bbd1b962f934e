"""How soon unwanted work stops, and how long a small render waits behind a large one."""
import http.client
import json
import time
from contextlib import closing
from statistics import median

import workloads
from rig import Rasterd, Table, argument_parser, library_folder

# In milliseconds. Early ones fall in loading, shadows and binning, later ones in tiles.
MOMENTS = (10, 20, 40, 80, 160, 320)
SMALL = {"objects": [{"mesh": "torus"}], "output": {"width": 256, "height": 256}}


def send(rasterd, method, path, scene=None):
    """A new connection, with its reply still to come."""
    connection = http.client.HTTPConnection(rasterd.http.host, rasterd.http.port, timeout=60)
    connection.request(method, path, scene and json.dumps(scene))
    return closing(connection)


def ask(rasterd, status, *request):
    with send(rasterd, *request) as connection:
        reply = connection.getresponse()
        body = reply.read()
    return body if reply.status == status else rasterd.fail(f"{reply.status}, not {status}: {body[:300]}")


def ms_until_idle(rasterd, since):
    while b"\nrasterd_renders_running 0\n" not in ask(rasterd, 200, "GET", "/metrics"):
        time.sleep(.001)
    return 1000 * (time.perf_counter() - since)


def deadline(rasterd, scene, moment):
    due = time.perf_counter() + moment / 1000
    ask(rasterd, 504, "POST", "/v1/render", scene | {"job": {"timeout_ms": moment}})
    return ms_until_idle(rasterd, due)


def hang_up(rasterd, scene, moment):
    with send(rasterd, "POST", "/v1/render", scene):
        time.sleep(moment / 1000)
    return ms_until_idle(rasterd, time.perf_counter())


def delete(rasterd, scene, moment):
    job = json.loads(ask(rasterd, 202, "POST", "/v1/jobs", scene))["id"]
    time.sleep(moment / 1000)
    start = time.perf_counter()
    with send(rasterd, "DELETE", f"/v1/jobs/{job}") as connection:
        connection.getresponse().read()
    return ms_until_idle(rasterd, start)


def passing(rasterd, scene, moment):
    with send(rasterd, "POST", "/v1/render", scene):
        time.sleep(moment / 1000)
        elapsed = rasterd.render(SMALL)[0]
    ms_until_idle(rasterd, 0)
    return elapsed


def main():
    args = argument_parser(__doc__).parse_args()
    trials = deadline, hang_up, delete, passing
    table = Table("Behind an 8192 x 8192 render: the longest time to stop it, and to pass it with a small one",
                  "workload", {trial.__name__: (f"{trial.__name__} ms", ".1f") for trial in trials}
                  | {"alone": ("small alone ms", ".1f")})
    for name in workloads.WORKLOADS:
        scene = workloads.load(library_folder(args), name, args.seed)
        large = scene | {"output": scene["output"] | {"width": 8192, "height": 8192, "samples": 8}}
        with Rasterd(args) as rasterd:
            row = {"alone": median(rasterd.render(SMALL)[0] for _ in MOMENTS)}
            # The scene's files are not cached yet, so the first trials also stop their loading.
            row |= {trial.__name__: max(trial(rasterd, large, moment) for moment in MOMENTS) for trial in trials}
        table.add(name, row)


if __name__ == "__main__":
    main()

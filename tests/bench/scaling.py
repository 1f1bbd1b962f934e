"""How rasterd's cost follows threads, scene size and load. No peer takes part."""
import json
import math
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median

import workloads
from rig import Rasterd, Table, argument_parser, library_folder


def median_times(args, *contenders):
    """The median time of each (daemon, scene), taken in turns after a first frame that loads the files."""
    rounds = [[rasterd.render(workloads.posed(scene, turn), format="rgba")[0] for rasterd, scene in contenders]
              for turn in range(args.rounds + 1)]
    return [median(times) for times in zip(*rounds[1:])]


def threads(args):
    """The serial share comes from the time that a core idles, since two virtual cores may be halves of one."""
    table = Table("One thread against two, and what Amdahl's law predicts from the serial share", "workload", {
        "one": ("1 thread ms", ".1f"), "two": ("2 threads ms", ".1f"), "ratio": ("ratio", ".2f"),
        "serial": ("serial share", ".1%"), 16: ("on 16 cores", ".1f"), 64: ("on 64 cores", ".1f")})
    ratios = []
    for name in workloads.WORKLOADS:
        scene = workloads.load(library_folder(args), name, args.seed)
        with Rasterd(args, "--threads", "1") as single, Rasterd(args, "--threads", "2") as double:
            one, two = median_times(args, (single, scene), (double, scene))
            serial = median(serial_share(double, workloads.posed(scene, turn)) for turn in range(args.rounds))
        ratios.append(one / two)
        table.add(name, {"one": one, "two": two, "ratio": one / two, "serial": serial}
                  | {cores: 1 / (serial + (1 - serial) / cores) for cores in (16, 64)})
    table.add("geometric mean", {"ratio": geometric_mean(ratios)})


def serial_share(rasterd, scene):
    """Of a whole request's work on two threads."""
    before = rasterd.busy_ms()
    elapsed = rasterd.render(scene, format="rgba")[0]
    busy = rasterd.busy_ms() - before
    return max(2 * elapsed - busy, 0) / busy


def stage(objects, size=(1280, 720), lamps=()):
    """The objects on a floor under a shadowed sun, seen from above and in front."""
    floor = {"mesh": "plane", "material": "clay"}
    return workloads.scene(size, 4, "#20242c", "#303030", ([0, 7, 9], [0, 0, 0], 45, 1, 40),
                           [workloads.sun([.5, -1, -.4], "#ffffff", .7, True), *lamps],
                           {"clay": workloads.material("#c0a080", None, "#606060")}, [floor, *objects])


def spread(count, height):
    """Points on a sunflower spiral across the floor."""
    return [[4.5 * math.sqrt(i / count) * math.cos(2.4 * i), height, 4.5 * math.sqrt(i / count) * math.sin(2.4 * i)]
            for i in range(count)]


def shapes(count, mesh="sphere"):
    return [{"mesh": mesh, "material": "clay", "position": at, "scale": 4 / math.sqrt(count)}
            for at in spread(count, .4)]


def with_triangles(args, count):
    side, path = round(math.sqrt(count / 2)), library_folder(args) / f"vase-{count}.glb"
    if not path.exists():
        path.write_bytes(workloads.glb(workloads.vase(random.Random(args.seed), side, side, 12)))
    return stage([workloads.place(path.name, "clay", scale=4)])


def with_pixels(_, count):
    return stage(shapes(50), (round(math.sqrt(count)),) * 2)


def with_objects(_, count):
    return stage(shapes(count, "cube"))


def with_lights(_, count):
    """Every light is per pixel and reaches everything."""
    return stage(shapes(50), lamps=[workloads.lamp(at, 30, "#ffe0c0", 1 / count) for at in spread(count, 2)])


def growth(args):
    table = Table("Ten times as much", "what", {
        "count": ("count", "d"), "once": ("ms", ".1f"), "tenfold": ("x10 ms", ".1f"), "ratio": ("ratio", ".2f")})
    with Rasterd(args) as rasterd:
        for name, make, count in (("triangles", with_triangles, 200_000), ("pixels", with_pixels, 1_000_000),
                                  ("objects", with_objects, 2000), ("lights", with_lights, 6)):
            once, tenfold = median_times(args, (rasterd, make(args, count)), (rasterd, make(args, 10 * count)))
            table.add(name, {"count": count, "once": once, "tenfold": tenfold, "ratio": tenfold / once})


def memory(args):
    table = Table("8192 x 8192 with 4 samples, to PNG", "workload",
                  {"ms": ("ms", ".0f"), "png": ("PNG MiB", ".1f"), "peak": ("peak MiB", ".0f")})
    for name in "thumbnail", "lights":
        scene = workloads.load(library_folder(args), name, args.seed)
        with Rasterd(args) as rasterd:
            elapsed, image = rasterd.render(scene, width=8192, height=8192, samples=4)
            table.add(name, {"ms": elapsed, "png": len(image) / 2 ** 20, "peak": rasterd.peak_rss_mib()})


def run_wrk(rasterd, script, seconds):
    """The number of requests that were answered, all of them with a picture."""
    report = subprocess.run(["wrk", "-t1", "-c8", f"-d{seconds}s", "-s", script, f"{rasterd.url}/v1/render"],
                            check=True, stdout=subprocess.PIPE, text=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        rasterd.fail(report)
    return int(re.search(r"(\d+) requests in", report)[1])


def load(args):
    table = Table("256 x 256 PNGs of three primitives on a floor, under wrk with 8 connections", "scene", {
        "rate": ("requests/s", ".0f"), "cpu": ("CPU ms each", ".2f"), "faults": ("page faults each", ".2f")})
    objects = [{"mesh": mesh, "material": "clay", "position": [3 * i - 3, 1, 0], "scale": 2}
               for i, mesh in enumerate(("cube", "sphere", "torus"))]
    totals = {"none": Counter(), "soft": Counter()}
    with Rasterd(args) as rasterd, tempfile.TemporaryDirectory() as scratch:
        for second in range(args.seconds + 1):  # in turns, and the first only warms up
            for shadows, total in totals.items():
                scene = stage(objects, (256, 256))
                scene["lights"][0]["shadows"] = shadows
                script = Path(scratch, "post.lua")
                script.write_text(f'wrk.method = "POST"\nwrk.body = [==[{json.dumps(scene)}]==]\n')
                before = rasterd.usage()
                count = run_wrk(rasterd, script, 1)
                cpu, faults = (end - start for start, end in zip(before, rasterd.usage()))
                total.update({"count": count, "cpu": cpu, "faults": faults} if second else {})
    for name, total in zip(("no shadows", "soft shadows"), totals.values()):
        table.add(name, {"rate": total["count"] / args.seconds, "cpu": total["cpu"] / total["count"],
                         "faults": total["faults"] / total["count"]})


PARTS = {part.__name__: part for part in (threads, growth, memory, load)}

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--rounds", type=int, default=11, help="timed frames of each scene")
    parser.add_argument("--seconds", type=int, default=5, help="of load")
    arguments = parser.parse_args()
    PARTS[arguments.part](arguments)

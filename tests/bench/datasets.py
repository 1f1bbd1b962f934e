"""What a dataset costs: more buffers against the colour alone, and many cameras against as many requests."""
import json
import math
import re
from statistics import geometric_mean, median

import workloads
from rig import Rasterd, Table, argument_parser, library_folder

BUFFERS = ["color", "depth", "normal", "id"]
VIEWS, VIEW_SIDE = 100, 256


def timed(rasterd, scene, **output):
    """Milliseconds of the whole request and of its rendering, and the reply's MiB."""
    elapsed, reply = rasterd.render(scene, **output)
    return elapsed, float(re.search(r"render;dur=([\d.]+)", rasterd.headers["Server-Timing"])[1]), len(reply) / 2 ** 20


def buffers(args, rasterd):
    table = Table("Colour, depth, normals and ids in an .npz, against the colour in a PNG", "workload", {
        "color": ("colour ms", ".1f"), "all": ("all ms", ".1f"), "ratio": ("ratio", ".2f"),
        "png": ("request ms", ".1f"), "npz": ("all ms", ".1f"), "whole": ("ratio", ".2f"), "size": (".npz MiB", ".1f")})
    rows = []
    for name in workloads.WORKLOADS:
        scene = workloads.load(library_folder(args), name, args.seed)
        turns = [workloads.posed(scene, turn) for turn in range(args.rounds + 1)]
        rounds = [timed(rasterd, turn) + timed(rasterd, turn, buffers=BUFFERS) for turn in turns]
        png, color, _, npz, together, size = map(median, zip(*rounds[1:]))
        rows.append({"color": color, "all": together, "ratio": together / color, "png": png, "npz": npz,
                     "whole": npz / png, "size": size})
        table.add(name, rows[-1])
    table.add("geometric mean", {key: geometric_mean(row[key] for row in rows) for key in ("ratio", "whole")})


def circling(camera):
    """The camera at even steps round the point that it looks at."""
    (x, y, z), (cx, _, cz) = camera["position"], camera["look_at"]
    radius = math.hypot(x - cx, z - cz)
    turns = (math.atan2(x - cx, z - cz) + math.tau * view / VIEWS for view in range(VIEWS))
    return [camera | {"position": [cx + radius * math.sin(turn), y, cz + radius * math.cos(turn)]} for turn in turns]


def views(args, rasterd):
    table = Table(f"{VIEWS} views of {VIEW_SIDE} x {VIEW_SIDE} with those buffers", "workload", {
        "apart": (f"{VIEWS} requests ms", ".0f"), "together": ("one request ms", ".0f"), "ratio": ("ratio", ".2f")})
    for name in "thumbnail", "lights", "interior":
        scene = workloads.load(library_folder(args), name, args.seed)
        scene["output"] |= {"width": VIEW_SIDE, "height": VIEW_SIDE, "buffers": BUFFERS}
        cameras = circling(scene.pop("camera"))
        singles = [json.dumps(scene | {"camera": camera}).encode() for camera in cameras]
        rounds = [(sum(rasterd.post("/v1/render", single)[0] for single in singles),
                   rasterd.render(scene | {"cameras": cameras})[0]) for _ in range(max(args.rounds // 3, 1))]
        apart, together = map(median, zip(*rounds))
        table.add(name, {"apart": apart, "together": together, "ratio": together / apart})


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=11, help="timed frames of each scene; a third for the views")
    arguments = parser.parse_args()
    with Rasterd(arguments) as daemon:
        buffers(arguments, daemon)
        views(arguments, daemon)

"""Times rasterd against llvmpipe on the same ShaderLab source, and from new source to its first picture.
A ratio above 1 means rasterd is faster."""
import json
import os
import random
import sys
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parents[1]))
import gl_peer  # noqa: E402
import scenes  # noqa: E402
from rig import Rasterd, Table, comparison_parser, library_folder  # noqa: E402

FRAME_COLUMNS = {"peer_ms": ("peer ms", ".1f"), "rasterd_ms": ("rasterd ms", ".1f"), "ratio": ("ratio", ".2f"),
                 "psnr_db": ("PSNR dB", ".1f")}
SOURCE_COLUMNS = {"first_ms": ("first ms", ".1f"), "cached_ms": ("cached ms", ".1f")}


def psnr_db(first, second):
    """Equal pictures count as differing by one step in one value, so that the figure is finite."""
    return 10 * np.log10(255 ** 2 * first.size / max(np.sum((first.astype(float) - second) ** 2), 1))


def measure_frames(args, name):
    folder = library_folder(args)
    scene, meshes = scenes.write(folder, name, args.seed)
    peer, start, rounds = gl_peer.Peer(scene, meshes, folder), random.Random(args.seed).uniform(0, 5), []
    with Rasterd(args, simd=args.simd) as rasterd:
        for turn in range(args.rounds + 1):
            seconds = start + turn / 20
            peer_ms = peer.render(seconds)
            rasterd_ms, reply = rasterd.render(scene | {"settings": scene["settings"] | {"time": seconds}},
                                               format="rgba")
            rounds.append((peer_ms, rasterd_ms))
    peer_ms, rasterd_ms = map(median, zip(*rounds[1:]))  # the first frames load and compile

    # The last timed reply is judged against floats, since blending into 8 bits rounds at every layer.
    reference = gl_peer.Peer(scene, meshes, folder, exact=True)
    reference.render(seconds)
    pictures = {"rasterd": np.frombuffer(reply, "u1").reshape(scenes.HEIGHT, scenes.WIDTH, 4)[..., :3],
                "peer": peer.picture(), "reference": reference.picture()}
    if args.pictures:
        for side, pixels in pictures.items():
            Image.fromarray(pixels).save(args.pictures / f"{name}-{side}.png")
    return {"peer_ms": peer_ms, "rasterd_ms": rasterd_ms, "ratio": peer_ms / rasterd_ms,
            "psnr_db": psnr_db(pictures["rasterd"], pictures["reference"])}


def measure_source(args, name):
    rounds = []
    with Rasterd(args, simd=args.simd) as rasterd:
        for number in range(args.rounds + 1):
            scene = scenes.with_source(name, number)
            first_ms, _ = rasterd.render(scene)
            cached_ms, reply = rasterd.render(scene)
            rounds.append((first_ms, cached_ms))
    if args.pictures:
        (args.pictures / f"{name}-rasterd.png").write_bytes(reply)
    return dict(zip(SOURCE_COLUMNS, map(median, zip(*rounds[1:]))))  # the first source also warms the daemon


def main():
    parser = comparison_parser(__doc__, [*scenes.FRAMES, *scenes.SOURCES])
    parser.add_argument("--rounds", type=int, default=15, help="timed frames, or sources, of each shader")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.pictures:
        args.pictures.mkdir(parents=True, exist_ok=True)
    file, driver = sys.stderr if args.json else sys.stdout, gl_peer.open_context()
    frames, means, sources = {}, {}, {}
    if names := [name for name in scenes.FRAMES if args.only in (None, name)]:
        table = Table(f"ShaderLab against llvmpipe, with rasterd on {args.simd or 'its best instruction set'}",
                      "shader", FRAME_COLUMNS, file)
        for name in names:
            frames[name] = measure_frames(args, name)
            table.add(name, frames[name])
        means = {key: geometric_mean(row[key] for row in frames.values()) for key in FRAME_COLUMNS if key != "psnr_db"}
        table.add("geometric mean", means)
    if names := [name for name in scenes.SOURCES if args.only in (None, name)]:
        table = Table("From source to a 256 x 256 PNG", "shader", SOURCE_COLUMNS, file)
        for name in names:
            sources[name] = measure_source(args, name)
            table.add(name, sources[name])
    cores = len(os.sched_getaffinity(0))
    print(f"peer: {driver}; {cores} cores; seed {args.seed}", file=file)
    if args.json:
        print(json.dumps({"seed": args.seed, "driver": driver, "cores": cores, "workloads": frames, "geomean": means,
                          "sources": sources}, indent=1))


if __name__ == "__main__":
    main()

"""Times rasterd against the OpenGL peer, side by side. A speed ratio above 1 means rasterd is faster."""
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

import workloads
from rig import Rasterd, Table, comparison_parser, library_folder, running

WORKLOAD_SECONDS, MIN_ROUNDS, MAX_ROUNDS = 32, 3, 31
COLUMNS = {
    "peer_frame_ms": ("peer ms", ".1f"), "rasterd_rgba_ms": ("rgba ms", ".1f"), "frame_ratio": ("ratio", ".2f"),
    "peer_png_ms": ("peer+png ms", ".1f"), "rasterd_png_ms": ("png ms", ".1f"), "png_ratio": ("ratio", ".2f"),
    "png_size_ratio": ("png size", ".2f"), "small_size_ratio": ("small size", ".2f"), "psnr_db": ("PSNR dB", ".1f"),
    "peer_rss_mib": ("peer MiB", ".0f"), "rasterd_rss_mib": ("rasterd MiB", ".0f"), "rss_ratio": ("ratio", ".2f")}


class Peer:
    """Runs glpeer, with its compiled shaders kept between runs."""

    def __init__(self, args):
        self.program = args.build / "bench/glpeer"
        self.env = {"MESA_SHADER_CACHE_DIR": str(args.build / "bench/shaders"), **os.environ}

    def run(self, *arguments):
        done = subprocess.run([self.program, *arguments], env=self.env, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"glpeer {arguments[0]} failed")
        return json.loads(done.stdout or "null")

    def frames(self, path, options):
        return running([self.program, "frames", path, options], env=self.env, text=True,
                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def reference(self, library, scene, picture):
        """Draws with plain OpenGL and no shortcut."""
        with tempfile.NamedTemporaryFile("w", dir=library, suffix=".json") as file:
            json.dump(scene, file)
            file.flush()
            self.run("render", file.name, picture)
        return picture


def peer_frame(process, pose, **more):
    print(json.dumps({"eye": pose["camera"]["position"], "sun": pose["lights"][0]["direction"], **more}),
          file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit("glpeer frames failed"))


def take_turns(process, rasterd, raw, encoded, files):
    """One round: each side draws one pose to memory and another to a PNG."""
    got = {"peer_frame_ms": peer_frame(process, raw)["frame_ms"]}
    got["rasterd_rgba_ms"], image = rasterd.render(raw, format="rgba")
    files["rasterd.rgba"].write_bytes(image)
    frame = peer_frame(process, encoded, png=str(files["peer.png"]))
    got.update(peer_png_ms=frame["frame_ms"] + frame["png_ms"], peer_png_bytes=files["peer.png"].stat().st_size,
               peer_rss_mib=frame["rss_kb"] / 1024)
    got["rasterd_png_ms"], image = rasterd.render(encoded, format="png")
    got["rasterd_png_bytes"] = files["rasterd.png"].write_bytes(image)
    return got


def measure(args, name, pictures):
    deadline = time.monotonic() + WORKLOAD_SECONDS
    peer, library = Peer(args), library_folder(args)
    scene, path = workloads.load(library, name, args.seed), library / f"{name}.json"
    files = {kind: pictures / f"{name}-{kind}"
             for kind in ("peer.png", "rasterd.png", "rasterd.rgba", "reference.png", "reference-rgba.png")}
    tuned, rounds = peer.run("tune", path), []
    # Fresh processes, so that each peak is this workload's. The first frames load and compile.
    with peer.frames(path, tuned["options"]) as process, Rasterd(args, simd=args.simd) as rasterd:
        peer_frame(process, scene)
        rasterd.render(scene)
        while len(rounds) < MIN_ROUNDS or (len(rounds) < MAX_ROUNDS and time.monotonic() < deadline):
            raw, encoded = (workloads.posed(scene, 2 * len(rounds) + step) for step in (2, 3))
            rounds.append(take_turns(process, rasterd, raw, encoded, files))
        row = {key: median(got[key] for got in rounds) for key in rounds[0]}
        row.update(peer_rss_mib=rounds[-1]["peer_rss_mib"], rasterd_rss_mib=rasterd.peak_rss_mib())
        small_bytes = len(rasterd.render(encoded, compression="small")[1])

    # The last timed replies are the ones judged, and the worse of the two counts.
    with ThreadPoolExecutor() as pool:
        list(pool.map(peer.reference, [library] * 2, (encoded, raw),
                      (files["reference.png"], files["reference-rgba.png"])))
    return row | {
        "frame_ratio": row["peer_frame_ms"] / row["rasterd_rgba_ms"],
        "png_ratio": row["peer_png_ms"] / row["rasterd_png_ms"],
        "png_size_ratio": row["rasterd_png_bytes"] / row["peer_png_bytes"],
        "small_size_ratio": small_bytes / peer.run("size", files["rasterd.png"]),
        "rss_ratio": row["rasterd_rss_mib"] / row["peer_rss_mib"],
        "psnr_db": min(peer.run("psnr", files["reference.png"], files["rasterd.png"]),
                       peer.run("psnr", files["reference-rgba.png"], files["rasterd.rgba"])),
        "rounds": len(rounds), "peer": tuned}


def main():
    args = comparison_parser(__doc__, workloads.WORKLOADS).parse_args()
    file, rows = sys.stderr if args.json else sys.stdout, {}
    table = Table(f"Against OpenGL on llvmpipe, with rasterd on {args.simd or 'its best instruction set'}",
                  "workload", COLUMNS, file)
    with tempfile.TemporaryDirectory() as scratch:
        pictures = args.pictures or Path(scratch)
        pictures.mkdir(parents=True, exist_ok=True)
        for name in [args.only] if args.only else workloads.WORKLOADS:
            rows[name] = measure(args, name, pictures)
            table.add(name, rows[name])
    means = {key: geometric_mean(row[key] for row in rows.values()) for key in COLUMNS if key != "psnr_db"}
    table.add("geometric mean", means)
    driver, cores = "{renderer}, {version}".format(**rows[name]["peer"]), len(os.sched_getaffinity(0))
    print(f"peer: {driver}; {cores} cores; seed {args.seed}", file=file)
    if args.json:
        print(json.dumps({"seed": args.seed, "driver": driver, "cores": cores, "workloads": rows, "geomean": means},
                         indent=1))


if __name__ == "__main__":
    main()

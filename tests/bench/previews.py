"""Times whole `rasterd render MODEL` processes against F3D's, and measures a large STL preview's memory.

Run it inside an X session, such as xvfb-run's, so that starting one counts for neither side."""
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median

import models
from PIL import Image
from rig import Rasterd, Table, argument_parser, library_folder, peak_rss_mib


def time_process(command, picture):
    picture.unlink(missing_ok=True)
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    elapsed = 1000 * (time.perf_counter() - start)
    if done.returncode or not picture.exists() or Image.open(picture).size != (512, 512):
        sys.exit(f"{command[0]} made no 512 x 512 picture:\n{done.stdout}")
    return elapsed


def against_f3d(args, pictures):
    table = Table("Whole processes, from a model file to a 512 x 512 PNG", "model", {
        "size": ("MB", ".1f"), "f3d": ("f3d ms", ".0f"), "rasterd": ("rasterd ms", ".1f"), "ratio": ("ratio", ".2f")})
    generated = (models.path_of(library_folder(args), name, args.seed) for name in models.MODELS if name != "scan.stl")
    ratios = []
    for path in args.models or generated:
        theirs, ours = pictures / f"{path.stem}-f3d.png", pictures / f"{path.stem}-rasterd.png"
        # The first round fills the page cache and Mesa's shader cache.
        rounds = [(time_process(["f3d", path, "--resolution", "512,512", "--output", theirs], theirs),
                   time_process([args.build / "rasterd", "render", path, "-o", ours], ours))
                  for _ in range(args.rounds + 1)]
        f3d, rasterd = map(median, zip(*rounds[1:]))
        ratios.append(f3d / rasterd)
        table.add(path.name, {"size": path.stat().st_size / 1e6, "f3d": f3d, "rasterd": rasterd, "ratio": ratios[-1]})
    table.add("geometric mean", {"ratio": geometric_mean(ratios)})


def children_of(pid):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if stat.read_text().rpartition(")")[2].split()[1] == str(pid):
                yield stat.parent.name


def large_stl(args):
    """The two peaks need not fall together, so their sum is an upper bound, but for the importer's last 5 ms."""
    table = Table("Peak memory of a large preview over HTTP", "model", {
        "size": ("MB", ".0f"), "daemon": ("daemon MiB", ".0f"), "importer": ("importer MiB", ".0f"),
        "sum": ("sum MiB", ".0f")})
    path, peaks = models.path_of(library_folder(args), "scan.stl", args.seed), {}
    with Rasterd(args) as rasterd, ThreadPoolExecutor() as pool:
        request = pool.submit(rasterd.post, "/v1/preview", path.read_bytes())
        while not request.done():
            for child in list(peaks) or children_of(rasterd.process.pid):
                with suppress(OSError, IndexError):  # it has ended
                    peaks[child] = peak_rss_mib(child)
            time.sleep(.005)
        request.result()
        daemon, importer = rasterd.peak_rss_mib(), sum(peaks.values())
    table.add(path.name, {"size": path.stat().st_size / 1e6, "daemon": daemon, "importer": importer,
                          "sum": daemon + importer})


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="time these files instead of generated ones")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="keep both sides' pictures here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pictures = args.pictures or Path(scratch)
        pictures.mkdir(parents=True, exist_ok=True)
        against_f3d(args, pictures)
    large_stl(args)


if __name__ == "__main__":
    main()

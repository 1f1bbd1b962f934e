"""usage: compare.py NATIVE_RASTERD ARM64_RASTERD SYSROOT SCENE...

Renders each scene with both programs, the second under qemu-user, and compares the pixels. The files themselves
may differ, since the compressor has its own code for each architecture."""
import io
import subprocess
import sys

from PIL import Image, ImageSequence


def frames(command, scene):
    png = subprocess.run([*command, "render", scene, "-o", "-"], stdout=subprocess.PIPE, check=True).stdout
    return [frame.tobytes() for frame in ImageSequence.Iterator(Image.open(io.BytesIO(png)))]


def main(native, foreign, sysroot, *scenes):
    failed = 0
    for scene in scenes:
        same = frames([native], scene) == frames(["qemu-aarch64", "-L", sysroot, foreign], scene)
        print("same     " if same else "DIFFERENT", scene, flush=True)
        failed += not same
    print(f"{len(scenes) - failed} passed, {failed} failed")
    return bool(failed) or not scenes


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

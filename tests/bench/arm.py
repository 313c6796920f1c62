"""Draws scenes with an aarch64 build under qemu-user, counts the instructions for each pixel, and
checks the pictures against this machine's own build. `.ci/run arm` builds it and runs this.

    arm.py PROGRAM
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import runners
from race import row

WIDTH, HEIGHT = 480, 270
SCENES = ("trio", "blend-12", "gyroid", "sponge", "glass", "crowd-100")
ENGINES = ("portable", "neon")
ALLOWED_SHARE = 0.002


def draw(program: str, plugin: Path, scene: str, engine: str) -> tuple[float, float]:
    """The instructions for each pixel, and the share of pixels that are off."""
    script = runners.SCENES / f"{scene}.sdf"
    options = ["-o", "-", "--format", "png", "--size", f"{WIDTH}x{HEIGHT}", "-j", 1]
    data, report = runners.run(
        "qemu-aarch64", "-plugin", plugin, program, script, *options, env={"SDFC_CPU": engine}
    )
    native = runners.draw_sdfc(script, (WIDTH, HEIGHT)).picture
    count = runners.figure(report, "instructions:")
    return count / (WIDTH * HEIGHT), runners.share_off(runners.decode(data), native)


def main(program: str) -> int:
    print(f"Instructions for each pixel at {WIDTH}×{HEIGHT}\n")
    row("scene", *ENGINES, "fewer", "pixels off")
    row(*["-" * 13] * 5)
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(runners.CORES) as pool:
        plugin = Path(folder) / "count.so"
        source = Path(__file__).with_name("count_instructions.c")
        runners.run("cc", "-O2", "-shared", "-fPIC", source, "-o", plugin)
        jobs = {s: [pool.submit(draw, program, plugin, s, e) for e in ENGINES] for s in SCENES}
        for scene, pair in jobs.items():
            (portable, neon), shares = zip(*(job.result() for job in pair))
            row(
                scene,
                f"{portable:.0f}",
                f"{neon:.0f}",
                f"{portable / neon:.1f}×",
                f"{max(shares):.2%}",
            )
            worst = max(worst, *shares)
    return 0 if worst <= ALLOWED_SHARE else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

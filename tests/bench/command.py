#!/usr/bin/python3
"""Times whole runs of the command: start-up, a small picture, a 4K PNG, and a million probes."""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from runners import SCENES, SDFC, figure, povray_command, run

TRIO = SCENES / "trio.sdf"
EMPTY_PROGRAM = "int main(void) { return 0; }"


def milliseconds(command: Sequence[str | Path], runs: int, source: str = os.devnull) -> float:
    """The median time of a whole process."""
    times = []
    for _ in range(runs):
        with open(source, "rb") as given, open(os.devnull, "wb") as nowhere:
            started = time.perf_counter()
            subprocess.run(command, stdin=given, stdout=nowhere, stderr=nowhere, check=True)
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def print_row(what: str, ours: float, beside: str = "") -> None:
    print(f"| {what} | {ours:.1f} | {beside} |", flush=True)


def time_start_up(folder: Path) -> None:
    empty, script = folder / "empty", folder / "sphere.sdf"
    script.write_text("sphere(1)\n")
    build: list[str | Path] = ["cc", "-xc", "-", "-o", empty, "-Wl,--no-as-needed", "-lSDL2"]
    subprocess.run(build, input=EMPTY_PROGRAM, text=True, check=True)
    ours, theirs = milliseconds([SDFC, "--check", script], 101), milliseconds([empty], 101)
    print_row("`--check` on `sphere(1)`", ours, f"{ours / theirs:.2f} times an empty SDL2 program")


def time_small_picture(folder: Path) -> None:
    ours = milliseconds([SDFC, TRIO, "-o", folder / "small.png", "--size", "320x180"], 31)
    beside = "POV-Ray is not installed"
    if shutil.which("povray"):
        theirs = milliseconds(povray_command(TRIO.with_suffix(".pov"), (320, 180)), 5)
        beside = f"{ours / theirs:.3f} of POV-Ray's {theirs:.0f} ms"
    print_row("trio to a 320×180 PNG", ours, beside)


def time_large_png(folder: Path) -> None:
    picture = folder / "large.png"
    reports = [run(SDFC, TRIO, "-o", picture, "--size", "3840x2160", "--stats")[1] for _ in "12345"]
    ours = statistics.median(figure(report, "write_ms:") for report in reports)
    print_row("writing trio's 4K PNG, once drawn", ours, f"{picture.stat().st_size / 1e6:.2f} MB")


def time_probe(folder: Path) -> None:
    points, chance = folder / "points.txt", random.Random(1)
    lines = (" ".join(f"{chance.uniform(-3, 3):.6f}" for _ in "xyz") + "\n" for _ in range(10**6))
    points.write_text("".join(lines))
    ours = milliseconds([SDFC, TRIO, "--probe"], 5, str(points))
    print_row("`--probe` on a million points of trio", ours)


def main() -> None:
    print("| whole process | ms | |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for measure in [time_start_up, time_small_picture, time_large_png, time_probe]:
            measure(Path(folder))


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Times whole runs of the command: start-up, a 4K PNG, and --probe on a million points."""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

EMPTY_PROGRAM = "int main(void) { return 0; }"


def milliseconds(command: list[str | Path], runs: int, points: Path = Path("/dev/null")) -> float:
    times = []
    for _ in range(runs):
        with points.open() as source:
            started = time.perf_counter()
            subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True)
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def time_start_up(program: Path, folder: Path) -> None:
    empty, script = folder / "empty", folder / "sphere.sdf"
    script.write_text("sphere(1)\n")
    build: list[str | Path] = ["cc", "-xc", "-", "-o", empty, "-Wl,--no-as-needed", "-lSDL2"]
    subprocess.run(build, input=EMPTY_PROGRAM, text=True, check=True)
    ours, theirs = milliseconds([program, "--check", script], 101), milliseconds([empty], 101)
    print(f"--check on sphere(1): {ours:.1f} ms, {ours / theirs:.2f} times an empty SDL2 program")


def time_png(program: Path, scene: Path, folder: Path) -> None:
    picture = folder / "large.png"
    command: list[str | Path] = [program, scene, "-o", picture, "--size", "3840x2160", "--stats"]
    times = []
    for _ in range(5):
        stats = subprocess.run([*command, "--samples", "1"], capture_output=True, check=True).stderr
        times.append(float(stats.partition(b"write_ms:")[2].split()[0]))
    print(
        f"writing a 4K PNG: {statistics.median(times):.0f} ms, {picture.stat().st_size / 1e6:.1f} MB"
    )


def time_probe(program: Path, scene: Path, folder: Path) -> None:
    points, chance = folder / "points.txt", random.Random(1)
    lines = (" ".join(f"{chance.uniform(-3, 3):.6f}" for _ in "xyz") + "\n" for _ in range(10**6))
    points.write_text("".join(lines))
    print(
        f"--probe on a million points: {milliseconds([program, scene, '--probe'], 5, points):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("scene", type=Path)
    options = parser.parse_args()
    program = options.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        time_start_up(program, Path(folder))
        time_png(program, options.scene, Path(folder))
        time_probe(program, options.scene, Path(folder))


if __name__ == "__main__":
    main()

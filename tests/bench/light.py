#!/usr/bin/python3
"""Races full light against Blender's Cycles, and holds both against a long run of Cycles.

A scene is NAME.sdf for sdfc and NAME.json for cycles.py, in the folder that is given or in lit/.
NAME.png is the long run, which is drawn if it is missing. *Error* is the mean squared difference
from it in levels of 255, less its own. *Speed* is Cycles's time times its error, over ours. *Bias*
is the difference between the means of 10×10 blocks at 512 samples, taken in linear light.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from runners import ROOT, SDFC, draw_sdfc, figure, run

Levels = NDArray[np.float64]

SAMPLES, BIAS_SAMPLES, BLOCK = 64, 512, 10
LONG_RUNS = {"caustic": 3072}
USUAL_LONG_RUN = 1024


def levels(picture: Image.Image) -> Levels:
    return np.asarray(picture.convert("RGB"), dtype=np.float64)


def block_means(picture: Levels) -> Levels:
    rows, columns = picture.shape[0] // BLOCK, picture.shape[1] // BLOCK
    stored = picture[: rows * BLOCK, : columns * BLOCK] / 255
    light = np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    mean = light.reshape(rows, BLOCK, columns, BLOCK, 3).mean(axis=(1, 3))
    stored = np.where(mean <= 0.0031308, 12.92 * mean, 1.055 * mean ** (1 / 2.4) - 0.055)
    return np.asarray(255 * stored, dtype=np.float64)


def draw_cycles(scene: Path, output: Path, samples: int, seed: int) -> float:
    """Returns the milliseconds of the frame alone."""
    script = ROOT / "tests/bench/cycles.py"
    report, _ = run("blender", "-b", "-P", script, "--", scene, output, samples, seed)
    return figure(report.decode(), "frame_ms:")


def race(scene: Path) -> float:
    """Prints a scene's row, and returns its speed."""
    script, truth_path = scene.with_suffix(".sdf"), scene.with_suffix(".png")
    long_run = LONG_RUNS.get(scene.stem, USUAL_LONG_RUN)
    if not truth_path.exists():
        draw_cycles(scene, truth_path, long_run, 0)
    truth = levels(Image.open(truth_path))
    size = truth.shape[1], truth.shape[0]

    def ours(samples: int, *options: str) -> tuple[Levels, float]:
        drawn = draw_sdfc(
            script, size, "--light", "full", "--samples", samples, *options, cpu="avx2"
        )
        return levels(drawn.picture), drawn.frame_ms

    their_ms = draw_cycles(scene, scene.with_name("cycles.png"), SAMPLES, 1)
    difference = float(((levels(Image.open(scene.with_name("cycles.png"))) - truth) ** 2).mean())
    own = difference * SAMPLES / (SAMPLES + long_run)

    def error(picture: Levels) -> float:
        return max(float(((picture - truth) ** 2).mean()) - own, 1e-3)

    raw, our_ms = min((ours(SAMPLES, "--no-denoise") for _ in range(3)), key=lambda draw: draw[1])
    bias = np.abs(block_means(ours(BIAS_SAMPLES, "--no-denoise")[0]) - block_means(truth))
    speed = their_ms * (difference - own) / (our_ms * error(raw))
    print(
        f"| {scene.stem} | {their_ms:.0f} | {(difference - own) ** 0.5:.2f} | {our_ms:.0f} "
        f"| {error(raw) ** 0.5:.2f} | {speed:.1f} | {error(ours(SAMPLES)[0]) ** 0.5:.2f} "
        f"| {bias.mean():.2f} | {bias.max():.1f} |",
        flush=True,
    )
    return speed


def main() -> None:
    if not shutil.which("blender"):
        print("Blender is not installed.")
        return
    print("| scene | Cycles ms | √error | sdfc ms | √error | speed | filtered | bias | worst |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as name:
        given = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "tests/bench/lit"
        folder = Path(shutil.copytree(given, Path(name) / "scenes"))
        # Cycles needs a mesh of each blend and formula.
        for body in folder.glob("*-body.sdf"):
            run(SDFC, body, "-o", body.with_suffix(".ply"), "--cell", 0.012)
        speeds = [race(scene) for scene in sorted(folder.glob("*.json"))]
    print(f"\nGeometric mean of the speeds: {statistics.geometric_mean(speeds):.1f}")


if __name__ == "__main__":
    main()

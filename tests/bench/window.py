#!/usr/bin/python3
"""Times the window on a virtual screen: saving, orbiting and resting, and memory over reloads."""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runners import ROOT, SDFC

sys.path.insert(0, str(ROOT / "tests/harness"))

from screen import Window, virtual_screen  # noqa: E402

SAVES = 5
ORBIT_MOVES = 200
REST_SECONDS = 5
RESTING_SCENE = ROOT / "examples/04-dragon-ball.sdf"


@contextmanager
def window_on(display: str, scene: Path, size: str) -> Iterator[tuple[Window, Path]]:
    """A window on a copy of the scene, which may be saved over."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(scene.parent, folder, dirs_exist_ok=True)
        window = Window(SDFC.resolve(), display, Path(folder), scene.name, "--size", size)
        try:
            window.wait_for("render_ms")
            yield window, Path(folder) / scene.name
        finally:
            window.close()


def save(window: Window, script: Path) -> float:
    """Seconds from a save until its first picture is on the screen."""
    text, since = script.read_bytes(), len(window.lines)
    saved = time.monotonic()
    script.write_bytes(text)
    shown: float = window.wait_for("reload_ms", since)[0]
    return shown - saved


def orbit(window: Window) -> tuple[float, list[int]]:
    """Frames a second, and their widths, while a 125 Hz mouse drags to and fro."""
    moves: list[object] = []
    for i in range(ORBIT_MOVES):
        moves += ["mousemove_relative", "--", 1 if i < ORBIT_MOVES // 2 else -1, 0, "sleep", 0.008]
    window.drag((300, 300), (310, 300))
    since = len(window.lines)
    window.xdotool("mousedown", 1, *moves, "mouseup", 1)
    frames = [(at, int(line[6:])) for at, line in window.lines[since:] if line.startswith("width:")]
    return (len(frames) - 1) / (frames[-1][0] - frames[0][0]), [width for _, width in frames]


def print_scenes(display: str, scenes: list[Path]) -> None:
    """A scene that moves is left playing, and one that does not is refining at each save."""
    print("| scene | save to picture, ms | orbit, frames/s | usual width of 960 | least |")
    print("|---|---|---|---|---|")
    for scene in scenes:
        with window_on(display, scene, "960x540") as (window, script):
            waits = []
            for _ in range(SAVES):
                time.sleep(0.1)
                waits.append(1000 * save(window, script))
            rate, widths = orbit(window)
        figures = statistics.median(waits), rate, statistics.median_low(widths), min(widths)
        print(f"| {scene.stem} |", *(f"{figure:.0f} |" for figure in figures), flush=True)


def print_rest(display: str) -> None:
    with window_on(display, RESTING_SCENE, "960x540") as (window, _):
        with window.expecting():
            window.key("space")
        used = window.cpu_seconds()
        time.sleep(REST_SECONDS)
        share = (window.cpu_seconds() - used) / REST_SECONDS
    print(f"\n{RESTING_SCENE.stem}, paused and refined: {share:.1%} of one core")


def print_memory(display: str, scene: Path, reloads: int) -> None:
    sizes = []
    with window_on(display, scene, "160x90") as (window, script):
        for _ in range(reloads):
            save(window, script)
            sizes.append(window.resident_megabytes())
    counts = [1, (reloads + 1) // 2, reloads]
    steps = ", ".join(f"{sizes[count - 1]:.1f} MB after {count}" for count in counts)
    print(f"Reloading {scene.stem}: {steps}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reloads", type=int, default=1000, help="of the first scene; 0 for none")
    parser.add_argument("scenes", type=Path, nargs="*", help="by default, every example")
    options = parser.parse_args()
    scenes = options.scenes or sorted((ROOT / "examples").glob("*.sdf"))
    with virtual_screen() as display:
        print_scenes(display, scenes)
        print_rest(display)
        if options.reloads:
            print_memory(display, scenes[0], options.reloads)


if __name__ == "__main__":
    main()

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

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from screen import Window, virtual_screen  # noqa: E402

SAVES = 9
ORBIT_MOVES = 300
REST_SECONDS = 3


@contextmanager
def window_on(program: Path, display: str, scene: Path, size: str) -> Iterator[tuple[Window, Path]]:
    """A paused window on a copy of the scene, which may be saved over."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(scene.parent, folder, dirs_exist_ok=True)
        window = Window(program, display, Path(folder), scene.name, "--size", size)
        try:
            window.wait_for("render_ms")
            window.key("space")
            window.wait_for("finished")
            yield window, Path(folder) / scene.name
        finally:
            window.close()


def save(window: Window, script: Path) -> float:
    """Seconds from a save until its first picture is on the screen."""
    text, since = script.read_bytes(), len(window.lines)
    saved = time.monotonic()
    script.write_bytes(text)
    return window.wait_for("reload_ms", since)[0] - saved


def orbit(window: Window) -> tuple[float, int]:
    """Frames a second, and their usual width, while a 125 Hz mouse drags to and fro."""
    moves: list[object] = []
    for i in range(ORBIT_MOVES):
        moves += ["mousemove_relative", "--", 1 if i % 200 < 100 else -1, 0, "sleep", 0.008]
    since = len(window.lines)
    window.xdotool(*window.point_at(300, 300), "mousedown", 1, *moves, "mouseup", 1)
    frames = [(at, int(line[6:])) for at, line in window.lines[since:] if line.startswith("width:")]
    window.wait_for("finished", since)
    rate = (len(frames) - 1) / (frames[-1][0] - frames[0][0])
    return rate, statistics.median_low(width for _, width in frames)


def rest(window: Window) -> float:
    """The share of one core that is used."""
    used = window.cpu_seconds()
    time.sleep(REST_SECONDS)
    return (window.cpu_seconds() - used) / REST_SECONDS


def print_row(window: Window, script: Path) -> None:
    resting = rest(window)
    rate, width = orbit(window)
    window.key("r")
    latency = statistics.median(save(window, script) for _ in range(SAVES))
    print(
        f"| {script.stem} | {1000 * latency:.0f} | {rate:.0f} | {width} | {resting:.1%} |",
        flush=True,
    )


def print_memory(window: Window, script: Path, reloads: int) -> None:
    sizes = []
    for _ in range(reloads):
        save(window, script)
        sizes.append(window.resident_megabytes())
    tenth = max(reloads // 10, 1)
    early, late = statistics.median(sizes[:tenth]), statistics.median(sizes[-tenth:])
    print(f"\n{reloads} reloads of {script.stem}: {early:.1f} MB at first, {late:.1f} MB at last")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reloads", type=int, default=1000, help="of the first scene; 0 for none")
    parser.add_argument("program", type=Path)
    parser.add_argument("scenes", type=Path, nargs="+")
    options = parser.parse_args()
    program = options.program.resolve()
    print("| scene | save to picture, ms | orbit, frames/s | at width (of 960) | CPU at rest |")
    print("|---|---|---|---|---|")
    with virtual_screen() as display:
        for scene in options.scenes:
            with window_on(program, display, scene, "960x540") as (window, script):
                print_row(window, script)
        if options.reloads:
            with window_on(program, display, options.scenes[0], "320x180") as (window, script):
                print_memory(window, script, options.reloads)


if __name__ == "__main__":
    main()

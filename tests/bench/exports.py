"""Races exported shaders against plain ones, both on llvmpipe, and checks the pictures.

    exports.py [FOLDER]

A scene is NAME.sdf with its plain shader NAME.frag.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import runners
from crowds import write_crowd
from race import row

SIZE = (1280, 720)
TINY = (8, 8)  # So small that the time to the first picture is all compiling.


def race(script: Path) -> bool:
    """Prints a scene's row, and returns whether its picture is right."""
    plain = runners.draw_shader(script.with_suffix(".frag"), SIZE, frames=5)
    ours = runners.draw_export(script, SIZE, frames=5)
    off, allowed = runners.share_off(ours.picture, plain.picture), runners.allowed_share(
        script.stem
    )
    speed = f"{ours.frame_ms:.0f} ({plain.frame_ms / ours.frame_ms:.1f}×)"
    row(script.stem, f"{plain.frame_ms:.0f}", speed, "" if allowed is None else f"{off:.2%}")
    return allowed is None or off <= allowed


def compile_crowd(folder: Path, scratch: Path) -> bool:
    script = folder / "crowd-1000.sdf"
    if not script.exists():
        script = write_crowd(scratch, 1000)
    plain = runners.draw_shader(runners.SCENES / "crowd-100.frag", TINY).script_ms
    ours = runners.draw_export(script, TINY).script_ms
    print(f"\nTo compile: plain crowd-100 {plain:.0f} ms", end=", ")
    print(f"exported crowd-1000 {ours:.0f} ms ({ours / plain:.1f}×)")
    if not shutil.which("povray"):
        return True
    exact = runners.draw_povray(script.with_suffix(".pov"), SIZE)
    drawn = runners.draw_export(script, SIZE, frames=3)
    off = runners.share_off(drawn.picture, exact.picture)
    print(f"crowd-1000: {drawn.frame_ms:.0f} ms a frame, {off:.2%} of pixels off from POV-Ray")
    return off <= 0.03


def main() -> int:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else runners.SCENES
    row("scene", "plain, ms", "exported, ms", "pixels off")
    row(*["-" * 13] * 4)
    right = [race(shader.with_suffix(".sdf")) for shader in sorted(folder.glob("*.frag"))]
    with tempfile.TemporaryDirectory() as scratch:
        right.append(compile_crowd(folder, Path(scratch)))
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())

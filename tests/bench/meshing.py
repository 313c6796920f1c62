"""Times meshing at 256 cells a side, and what halving the cell costs.

    meshing.py [FOLDER]

A script either says "--cell SIZE" in a comment, or is a field with bounds of vec3(±HALF). Times are
also given in frames of blend-12 on llvmpipe at 1280×720, a yardstick that travels between machines.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import runners
from race import SIZE, row
from runners import figure

CELLS = 256


@dataclass
class Meshing:
    ms: float
    megabytes: float
    triangles: float
    volume: float


def cell_of(script: Path) -> float:
    text = script.read_text()
    if "--cell" in text:
        return figure(text, "--cell")
    return 2 * figure(text, r"bounds: \[vec3\(-") / CELLS


def mesh(script: Path, cell: float) -> Meshing:
    command = [str(runners.SDFC), str(script), "-o", "-", "--format", "stl", "--cell", str(cell)]
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, "--stats"], stdout=pipe, stderr=pipe) as process:
        # The mesh is made once its first byte comes, and the rest waits in the full pipe. The peak
        # that the process reports when it ends would count this interpreter's memory too.
        assert process.stdout and process.stdout.read(1)
        kilobytes = figure(Path(f"/proc/{process.pid}/status").read_text(), "VmHWM:")
        report = process.communicate()[1].decode()
    ms, triangles, volume = (
        figure(report, f"{name}:") for name in ("render_ms", "triangles", "volume")
    )
    return Meshing(ms, kilobytes / 1024, triangles, volume)


def best_mesh(script: Path, cell: float) -> Meshing:
    return min((mesh(script, cell) for _ in range(5)), key=lambda meshing: meshing.ms)


def main(folder: Path) -> None:
    frame_ms = runners.draw_shader(runners.SCENES / "blend-12.frag", SIZE, frames=5).frame_ms
    print(f"\nBest mesh of five on {runners.CORES} cores; a frame is {frame_ms:.0f} ms\n")
    row("solid", "triangles", "volume", "ms (frames)", "MB", "half: time", "half: memory")
    row(*["-" * 13] * 7)
    for script in sorted(folder.glob("*.sdf")):
        whole, half = (best_mesh(script, cell_of(script) / parts) for parts in (1, 2))
        row(
            script.stem,
            f"{whole.triangles:.0f}",
            f"{whole.volume:g}",
            f"{whole.ms:.0f} ({whole.ms / frame_ms:.2f})",
            f"{whole.megabytes:.0f}",
            f"{half.ms / whole.ms:.1f}×",
            f"{half.megabytes / whole.megabytes:.1f}×",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "solids")

"""Races sdfc against the peers that are installed, and checks that the pictures agree.

    race.py [FOLDER]

A scene is NAME.sdf, with NAME.frag for llvmpipe, NAME.pov for POV-Ray, or both.
"""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import runners
from crowds import write_crowd
from runners import Drawing

SIZE = (1280, 720)
ENGINES = ("avx512", "avx2")


def best_of(count: int, draw: Callable[[], Drawing]) -> Drawing:
    return min((draw() for _ in range(count)), key=lambda drawing: drawing.frame_ms)


def peers_of(script: Path) -> dict[str, Drawing]:
    """POV-Ray comes last, and is the one to compare pictures with, since its solids are exact."""
    peers = {}
    shader, scene = script.with_suffix(".frag"), script.with_suffix(".pov")
    if shader.exists():
        peers["llvmpipe"] = runners.draw_shader(shader, SIZE, frames=5)
    if scene.exists() and shutil.which("povray"):
        peers["POV-Ray"] = best_of(3, lambda: runners.draw_povray(scene, SIZE))
    return peers


def engines() -> list[str]:
    """The x86 engines that this processor has, or else the one that sdfc picks."""
    flags = Path("/proc/cpuinfo").read_text()
    return [name for name in ENGINES if name in flags] or [""]


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:<13}" for cell in cells) + " |", flush=True)


def race(script: Path, ratios: dict[str, list[float]]) -> bool:
    """Prints a scene's row, and returns whether its picture is right."""
    peers = peers_of(script)
    if not peers:
        return True
    cells = [
        f"{peers[name].frame_ms:.0f}" if name in peers else "" for name in ("llvmpipe", "POV-Ray")
    ]
    off = 0.0
    for engine in ratios:
        ours = best_of(7, lambda: runners.draw_sdfc(script, SIZE, cpu=engine))
        ratios[engine].append(min(peer.frame_ms for peer in peers.values()) / ours.frame_ms)
        cells.append(f"{ours.frame_ms:.1f} ({ratios[engine][-1]:.1f}×)")
        off = max(off, runners.share_off(ours.picture, list(peers.values())[-1].picture))
    allowed = runners.allowed_share(script.stem)
    agrees = allowed is None or off <= allowed
    row(script.stem, *cells, "" if allowed is None else f"{off:.2%}" + ("" if agrees else " WRONG"))
    return agrees


def main(scripts: list[Path]) -> int:
    ratios: dict[str, list[float]] = {engine: [] for engine in engines()}
    print(f"Best frame in ms at {SIZE[0]}×{SIZE[1]}, on {runners.CORES} cores\n")
    row("scene", "llvmpipe", "POV-Ray", *(f"sdfc {engine}" for engine in ratios), "pixels off")
    row(*["-" * 13] * (4 + len(ratios)))
    agreements = [race(script, ratios) for script in scripts]
    if not all(ratios.values()):
        sys.exit("race.py: no scene there has a peer to race")
    row(
        "geometric mean",
        "",
        "",
        *(f"{statistics.geometric_mean(r):.1f}×" for r in ratios.values()),
        "",
    )
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(main(sorted(Path(sys.argv[1]).glob("*.sdf"))))
    with tempfile.TemporaryDirectory() as scratch:
        crowds = [write_crowd(Path(scratch), count) for count in (1000, 10000)]
        sys.exit(main(sorted(runners.SCENES.glob("*.sdf")) + crowds))

"""Times an STL of a million triangles as it is loaded, hollowed and written again."""

import resource
import struct
import tempfile
import time
from pathlib import Path

import numpy as np

import runners
from race import SIZE

RINGS = 500


def bumpy_torus() -> bytes:
    """It is 90 mm across, and has 4 * RINGS^2 triangles."""
    u, v = np.meshgrid(
        np.linspace(0, 2 * np.pi, 2 * RINGS + 1), np.linspace(0, 2 * np.pi, RINGS + 1)
    )
    reach = 30 + 15 * np.cos(v)
    grid = np.stack([reach * np.cos(u), reach * np.sin(u), 15 * np.sin(v)], axis=-1)
    grid += 0.6 * np.sin(0.7 * grid[..., [1, 2, 0]])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    facets = np.zeros(
        4 * RINGS**2, [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("spare", "<u2")]
    )
    facets["at"] = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def main() -> None:
    frame_ms = runners.draw_shader(runners.SCENES / "blend-12.frag", SIZE, frames=5).frame_ms
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "torus.stl").write_bytes(bumpy_torus())
        (folder / "hollow.sdf").write_text('mesh("torus.stl").hollow(2)')
        for what, options in ("loaded", ["--check"]), ("written", ["-o", str(folder / "out.stl")]):
            start = time.perf_counter()
            runners.run(runners.SDFC, folder / "hollow.sdf", *options)
            ms = 1000 * (time.perf_counter() - start)
            print(f"{what}: {ms:.0f} ms, {ms / frame_ms:.0f} frames")
    print(f"at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()

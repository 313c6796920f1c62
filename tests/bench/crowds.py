"""Writes seeded scenes of many separate shapes, for sdfc and for POV-Ray. They are too large to keep."""

import math
import random
from pathlib import Path

from runners import SCENES


def numbers(*values: float) -> str:
    return ", ".join(f"{value:.3f}" for value in values)


def any_shape(rng: random.Random) -> tuple[str, str]:
    """One shape at the origin: the sdfc expression, and the opening of the POV-Ray object."""
    kind = rng.randrange(4)
    if kind == 0:
        radius = numbers(rng.uniform(0.3, 0.5))
        return f"sphere({radius})", f"sphere {{ 0, {radius}"
    if kind == 1:
        radii = numbers(rng.uniform(0.28, 0.38), rng.uniform(0.08, 0.14))
        return f"torus({radii})", f"torus {{ {radii}"
    if kind == 2:
        radius, height = numbers(rng.uniform(0.2, 0.35)), numbers(rng.uniform(0.5, 1))
        return f"cylinder({radius}, {height})", f"cylinder {{ -y*{height}/2, y*{height}/2, {radius}"
    size = numbers(*(rng.uniform(0.4, 0.85) for _ in range(3)))
    turn = numbers(rng.uniform(0, 90))
    return f"box([{size}]).rotate(y: {turn}deg)", f"box {{ -<{size}>/2, <{size}>/2 rotate y*{turn}"


def stage(suffix: str, eye: str) -> list[str]:
    """The camera, lights and floor of the small crowd, seen from further away."""
    lines = (
        (SCENES / f"crowd-100{suffix}").read_text().replace("2.75, 6.95, 10.25", eye).split("\n")
    )
    return lines[: 1 + next(i for i, line in enumerate(lines) if line.startswith("plane"))]


def write_crowd(folder: Path, count: int) -> Path:
    """Returns the script's path; the POV-Ray scene lies beside it."""
    rng = random.Random(count)
    half = 0.55 * math.sqrt(count)
    eye = numbers(0.5 * half, 0.9 * half + 2, 1.5 * half + 2)
    script, scene = stage(".sdf", eye), stage(".pov", eye)
    for _ in range(count):
        ours, theirs = any_shape(rng)
        place = numbers(rng.uniform(-half, half), rng.uniform(0.4, 1.6), rng.uniform(-half, half))
        color = numbers(*(rng.uniform(0.1, 0.9) for _ in range(3)))
        script.append(f"{ours}.translate([{place}]).matte([{color}])")
        scene.append(f"{theirs} translate <{place}> pigment {{ rgb <{color}> }} }}")
    path = folder / f"crowd-{count}.sdf"
    path.write_text("\n".join(script) + "\n")
    path.with_suffix(".pov").write_text("\n".join(scene) + "\n")
    return path

"""Draws a scene with sdfc or with a peer, and gives the picture and the times that it reports."""

import io
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SDFC_BUILD", ROOT / "build"))
SDFC = BUILD / "sdfc"
SCENES = ROOT / "tests/bench/scenes"
CORES = len(os.sched_getaffinity(0))

Size = tuple[int, int]


@dataclass
class Drawing:
    picture: Image.Image
    frame_ms: float
    script_ms: float  # Reading the scene, or compiling the shader and drawing once.


def run(*command: object, env: dict[str, str] | None = None) -> tuple[bytes, str]:
    """The standard output and standard error of a command that must succeed."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words, capture_output=True, env={**os.environ, **(env or {})}, check=False
    )
    errors = result.stderr.decode(errors="replace")
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{errors}")
    return result.stdout, errors


def figure(report: str, pattern: str) -> float:
    """The first number after a pattern."""
    match = re.search(pattern + r"\s*([0-9.]+)", report)
    if not match:
        raise RuntimeError(f"no {pattern} in:\n{report}")
    return float(match[1])


def decode(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data)).convert("RGB")


def draw_sdfc(script: Path, size: Size, *options: object, cpu: str = "") -> Drawing:
    arguments = ["-o", "-", "--format", "png", "--size", "{}x{}".format(*size), "--stats"]
    data, report = run(SDFC, script, *arguments, *options, env={"SDFC_CPU": cpu} if cpu else None)
    return Drawing(decode(data), figure(report, "render_ms:"), figure(report, "compile_ms:"))


def draw_shader(shader: Path, size: Size, frames: int = 0) -> Drawing:
    """On llvmpipe, whatever GPU there is, and with no compiled shaders kept from earlier runs."""
    env = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DISABLE": "true"}
    data, report = run(BUILD / "tests/bench/run_shader", shader, *size, frames, env=env)
    return Drawing(decode(data), figure(report, "frame_ms:"), figure(report, "first_ms:"))


def draw_export(script: Path, size: Size, frames: int = 0) -> Drawing:
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder) / "scene.frag"
        run(SDFC, script, "-o", shader, "--target", "glsl330")
        return draw_shader(shader, size, frames)


def povray_command(scene: Path, size: Size) -> list[str]:
    width, height = size
    return f"povray -D -A +O- +FN +W{width} +H{height} +WT{CORES} File_Gamma=sRGB".split() + [
        f'+I"{scene}"'
    ]


def draw_povray(scene: Path, size: Size) -> Drawing:
    data, report = run(*povray_command(scene, size))
    trace, parse = (figure(report, name + r" Time:[^(]*\(") for name in ("Trace", "Parse"))
    return Drawing(decode(data), 1000 * trace, 1000 * parse)


def share_off(a: Image.Image, b: Image.Image) -> float:
    """The share of pixels that differ by more than 8 of 255 in some channel."""
    red, green, blue = ImageChops.difference(a, b).split()
    worst = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    counts: list[int] = worst.histogram()
    return sum(counts[9:]) / sum(counts)


def allowed_share(name: str) -> float | None:
    """How far a scene's picture may be from its peer's. Soft light is each renderer's own."""
    shares = {"trio": 0.005, "blend-12": 0.01, "crowd-100": 0.015, "gyroid": 0.02, "glass": 0.02}
    return None if name.endswith("-soft") else shares.get(name, 0.04)

"""Running the built sdfc, and loading and comparing its pictures."""

import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SDFC_BUILD", ROOT / "build"))
PROGRAM = BUILD / "sdfc"

# What runs a build for another processor.
EMULATOR = os.environ.get("SDFC_EMULATOR", "").split()

# A sanitizer reserves terabytes of address space, and holds on to freed memory.
IS_SANITIZED = PROGRAM.exists() and b"__sanitizer_" in PROGRAM.read_bytes()

# Only there to end a hang: a busy machine under a sanitizer must still fit.
TIMEOUT = 300


def load_picture(path):
    """A picture as a (height, width, 3) array of signed integers from 0 to 255."""
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), dtype=np.int32)


def to_linear(picture):
    """The light that sRGB pixels stand for, from 0 to 1."""
    value = np.asarray(picture) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def share_off(a, b, by=8):
    """The share of pixels that differ by more than `by` in some channel."""
    assert a.shape == b.shape
    return float((np.abs(a - b).max(axis=2) > by).mean())


class Sdfc:
    """Runs the program in `folder`. A `script` is a script's text, or the Path of one."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, env=None, text=True, **options):
        """Runs sdfc, which must exit with `status`. Other options go to subprocess.run."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [*EMULATOR, PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stderr=subprocess.PIPE,
            encoding="utf-8" if text else None,
            timeout=TIMEOUT,
            check=False,
            **options,
        )
        assert result.returncode == status, f"status {result.returncode}:\n{result.stderr}"
        return result

    def write(self, content, name="scene.sdf"):
        """Saves text or bytes in the folder, and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def path_of(self, script):
        return script if isinstance(script, Path) else self.write(script).name

    def check(self, script, *arguments, status=0):
        """The diagnostics of --check."""
        return self("--check", self.path_of(script), *arguments, status=status).stderr

    def error(self, script, *arguments):
        """The diagnostics of a script that must fail."""
        return self.check(script, *arguments, status=1)

    def probe(self, script, points, *arguments):
        """The distance at each point."""
        lines = "".join(" ".join(repr(float(x)) for x in point) + "\n" for point in points)
        result = self(self.path_of(script), "--probe", *arguments, input=lines)
        return np.array(result.stdout.split(), dtype=float)

    def render(self, script, *arguments, size="160x90", env=None):
        """The picture, as `load_picture` gives it."""
        self(self.path_of(script), "-o", "picture.png", "--size", size, *arguments, env=env)
        return load_picture(self.folder / "picture.png")

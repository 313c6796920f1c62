"""Holds a depth pass against the changes of sign that `--probe` finds along each pixel's ray.

A pixel has a *hole* if the sign changes before its depth, and a *false hit* if it does not change
at its depth. It lies on an outline if a ray a fiftieth of a pixel away would be right.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray
from PIL import Image
from support import Sdfc

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

LEEWAY = 1e-3  # For a depth, as a share of the one that is black.
OUTLINE = 0.02 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
MOST_RETRIED = 60  # Of the pixels that look wrong. Any further ones count as wrong.
FOUR_DIGITS = np.array([f"{i:04}" for i in range(10000)], dtype="S4")


@dataclass
class View:
    """A camera, and the depth that is black."""

    eye: tuple[float, ...]
    depth: float
    fov: float = 36
    target: tuple[float, float, float] = (0, 0, 0)
    width: int = 48
    height: int = 36

    def __str__(self) -> str:
        eye, target = list(self.eye), list(self.target)
        return f"camera({eye}, target: {target}, fov: {self.fov}deg)\nrender(depth: {self.depth})\n"

    @property
    def options(self) -> list[str]:
        return ["--pass", "depth", "--samples", "1", "--size", f"{self.width}x{self.height}"]

    def rays(self, pixels: Floats) -> Floats:
        """The way that each ray goes for a unit of depth."""
        ahead = np.subtract(self.target, self.eye) / norm(np.subtract(self.target, self.eye))
        right = np.cross(ahead, [0, 1, 0]) / norm(ahead[[0, 2]])
        pitch = 2 * np.tan(np.radians(self.fov / 2)) / self.height
        film = pitch * (pixels - [self.width / 2, self.height / 2])
        return np.asarray(ahead + film @ [right, np.cross(ahead, right)])


def read_depths(path: Path) -> Floats:
    """A depth pass, from 1 at the camera to 0 where nothing is met."""
    with Image.open(path) as image:
        return np.asarray(image) / 65535


def as_lines(points: Floats) -> bytes:
    """Points in twelve digits each. Python's own formatting would take most of a test's time."""
    whole_digits = len(str(int(np.abs(points).max())))
    digits = (np.abs(points) * 10.0 ** (12 - whole_digits)).astype(np.int64)
    groups = np.stack([digits // 10**8, digits // 10**4 % 10**4, digits % 10**4], axis=-1)
    figures = FOUR_DIGITS[groups].view(np.uint8)
    text = np.empty((*points.shape, 15), np.uint8)
    text[..., 0] = np.where(points < 0, ord("-"), ord("+"))
    text[..., 1 : 1 + whole_digits] = figures[..., :whole_digits]
    text[..., 1 + whole_digits] = ord(".")
    text[..., 2 + whole_digits : 14] = figures[..., whole_digits:]
    text[..., 14] = list(b"  \n")
    return text.tobytes()


@dataclass
class Verdict:
    covered: int
    holes: int
    false_hits: int

    @property
    def is_right(self) -> bool:
        return self.holes + self.false_hits <= 0.003 * self.covered


@dataclass
class Judge:
    sdfc: Sdfc
    script: Path
    view: View
    options: tuple[str, ...] = ()

    def values(self, rays: Floats, depths: Floats) -> Floats:
        """The formula at a row of depths for each ray, or NaN where a depth is NaN."""
        rows, columns = np.nonzero(~np.isnan(depths))
        lines = as_lines(self.view.eye + rays[rows] * depths[rows, columns, None])
        text = self.sdfc(self.script, "--probe", "-j", 1, *self.options, input=lines, text=False)
        values = np.full(depths.shape, np.nan)
        values[rows, columns] = np.fromstring(text.stdout, sep="\n")
        return values

    def look(self, rays: Floats, shades: Floats, fineness: int) -> tuple[Mask, Mask]:
        """Which rays have a hole, and which a hit where no change of sign is found."""
        leeway = LEEWAY * self.view.depth
        first = np.maximum((1 - shades) * self.view.depth - leeway, 0)[:, None]
        count = 128 * fineness
        jitter = np.random.default_rng(0).random((len(rays), 1))
        before = (np.arange(count) + jitter) * (self.view.depth / count)
        before[:, 0] = 0
        before[before > first] = np.nan
        around = first + np.linspace(0, 2 * leeway, 6 * fineness**2)
        around[shades == 0] = np.nan
        values = self.values(rays, np.hstack([before, around]))
        has_changed = ((values <= 0) != (values[:, :1] <= 0)) & ~np.isnan(values)
        is_unseen = (shades > 0) & ~has_changed.any(axis=1)
        return has_changed[:, : count + 1].any(axis=1), is_unseen

    def verdict(self, depths: Floats) -> Verdict:
        shades = depths.ravel()
        pixels = np.mgrid[: self.view.height, : self.view.width][::-1].reshape(2, -1).T + 0.5
        is_hole, is_false = self.look(self.view.rays(pixels), shades, 1)
        if is_false.any():
            is_false[is_false] = self.look(self.view.rays(pixels[is_false]), shades[is_false], 5)[1]
        doubts = np.flatnonzero(is_hole | is_false)[:MOST_RETRIED]
        if len(doubts):
            beside = (pixels[doubts, None] + OUTLINE).reshape(-1, 2)
            found = self.look(self.view.rays(beside), shades[doubts].repeat(len(OUTLINE)), 20)
            is_wrong = np.logical_or(*found).reshape(len(doubts), -1).all(axis=1)
            is_hole[doubts] &= is_wrong
            is_false[doubts] &= is_wrong
        return Verdict(int(((shades > 0) | is_hole).sum()), int(is_hole.sum()), int(is_false.sum()))

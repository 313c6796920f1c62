"""Random stacks of blocks, whose flush faces and many corners must agree with a count of voxels."""

from itertools import product

import numpy as np
import pytest
from meshes import assert_sound, count_crossings, read_stl

SIDE = 12


def touches_only_at_faces(voxels):
    """Blocks that meet along an edge or at a point may be joined or parted."""
    c = [np.roll(voxels, shift, (0, 1, 2)) for shift in product((0, 1), repeat=3)]
    count = np.sum(c, axis=0)
    edges = [
        (c[0] == c[a | b]) & (c[a] == c[b]) & (c[0] != c[a]) for a, b in [(1, 2), (1, 4), (2, 4)]
    ]
    points = [(c[a] == c[7 - a]) & (count == np.where(c[a], 2, 6)) for a in range(4)]
    return not np.any(edges + points)


def euler_number(voxels):
    """Of the surface, which is twice the solid's: corners, less edges, plus faces, less cubes."""
    total = 0
    for extends in product((False, True), repeat=3):
        cells = voxels
        for axis in np.flatnonzero(~np.array(extends)):
            cells = cells | np.roll(cells, 1, axis)
        total += (-1) ** sum(extends) * cells.sum()
    return 2 * total


def random_blocks(rng):
    voxels, script = np.zeros((SIDE + 2,) * 3, bool), None
    for number in range(rng.integers(6, 14)):
        while True:
            low = rng.integers(0, SIDE - 1, 3)
            high = np.minimum(low + rng.integers(1, 8, 3), SIDE)
            adds, changed = number < 3 or rng.random() < 0.55, voxels.copy()
            changed[tuple(slice(a + 1, b + 1) for a, b in zip(low, high))] = adds
            if changed.any() and touches_only_at_faces(changed):
                break
        voxels = changed
        block = f"box({(high - low).tolist()}).translate({((high + low - SIDE) / 2).tolist()})"
        script = f"{'union' if adds else 'difference'}({script}, {block})" if script else block
    return script, voxels


@pytest.mark.parametrize("seed", [*range(6), 30, 41, 45, 57])
def test_blocks_have_their_holes_and_volume_and_lose_nothing(sdfc, tmp_path, seed):
    rng = np.random.default_rng(seed)
    script, voxels = random_blocks(rng)
    if seed % 2:
        script += ".rotate(x: {:.2f}, y: {:.2f})".format(*rng.uniform(0, 3, 2))
    options = [] if seed % 3 else ["--cell", 0.2]
    result = sdfc(sdfc.write(script), "-o", tmp_path / "blocks.stl", *options)
    assert "warning" not in result.stderr
    mesh = read_stl(tmp_path / "blocks.stl")
    assert_sound(mesh)
    assert count_crossings(mesh) == 0
    assert mesh.euler_number() == euler_number(voxels)
    assert mesh.volume() == pytest.approx(voxels.sum(), rel=1e-4)

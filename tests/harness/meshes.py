"""Reading mesh files, and checking them without any of sdfc's own code."""

import json
import struct
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np


@dataclass
class Soup:
    """Triangles as (count, 3, 3) arrays, with what the file says of each corner."""

    points: np.ndarray
    normals: np.ndarray = None
    colors: np.ndarray = None  # sRGB from 0 to 255, but linear in a GLB.
    materials: list = field(default_factory=list)

    def __len__(self):
        return len(self.points)

    def areas(self):
        """Each triangle's normal, twice its area long."""
        a, b, c = self.points.astype(float).transpose(1, 0, 2)
        return np.cross(b - a, c - a)

    def face_normals(self):
        areas = self.areas()
        return areas / np.linalg.norm(areas, axis=1, keepdims=True)

    def centres(self):
        return self.points.astype(float).mean(axis=1)

    def area(self):
        return np.linalg.norm(self.areas(), axis=1).sum() / 2

    def volume(self):
        return np.sum(self.areas() * (self.centres() - self.centres()[0])) / 6

    def weld(self):
        """The distinct points, and the triangles as indices into them."""
        flat = self.points.reshape(-1, 3) + np.float32(0)
        order = np.lexsort(flat.T)
        is_new = np.append(True, (np.diff(flat[order], axis=0) != 0).any(axis=1))
        indices = np.empty(len(flat), dtype=np.int64)
        indices[order] = np.cumsum(is_new) - 1
        return flat[order][is_new], indices.reshape(-1, 3)

    def vertices(self):
        return self.weld()[0].astype(float)

    def pieces(self):
        """The connected surfaces. That of a cavity has a negative volume."""
        vertices, triangles = self.weld()
        labels = np.arange(len(vertices))
        while (labels[triangles] != (least := labels[triangles].min(axis=1))[:, None]).any():
            np.minimum.at(labels, labels[triangles], least[:, None])
            while (labels != labels[labels]).any():
                labels = labels[labels]
        return [Soup(self.points[least == label]) for label in np.unique(least)]

    def euler_number(self):
        """2 for each piece, less 2 for each handle."""
        return len(self.weld()[0]) - len(self) // 2


def count_cycles(permutation):
    least = np.arange(len(permutation))
    while not np.array_equal(least, lower := np.minimum(least, least[permutation])):
        least, permutation = lower, permutation[permutation]
    return np.count_nonzero(least == np.arange(len(least)))


def assert_sound(soup):
    """Welded by position, the triangles are a closed, oriented 2-manifold, and none is flat."""
    assert soup.points.dtype == np.float32 and np.isfinite(soup.points).all()
    assert np.abs(soup.areas()).max(axis=1).min() > 0, "a triangle has no area"
    vertices, triangles = soup.weld()
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    edges, reverses = starts * len(vertices) + ends, ends * len(vertices) + starts
    order = np.argsort(edges)
    assert (np.diff(edges[order]) > 0).all(), "an edge is used twice in one direction"
    twins = order[np.searchsorted(edges[order], reverses).clip(max=len(edges) - 1)]
    assert np.array_equal(edges[twins], reverses), "an edge has a triangle on one side only"
    next_at_start = twins - twins % 3 + (twins + 1) % 3
    assert count_cycles(next_at_start) == len(vertices), "two fans meet at a vertex"
    assert np.bincount(starts).min() >= 3, "two triangles lie back to back"
    assert soup.volume() > 0, "the triangles face inward"


def overlapping_boxes(low, high, first, second):
    """Pairs from two lists of boxes, found by halving the longer list. With one list, its own."""
    is_self = first is second
    if not is_self:
        first = first[
            ((low[first] <= high[second].max(0)) & (high[first] >= low[second].min(0))).all(1)
        ]
        if len(first) == 0:
            return
        second = second[
            ((low[second] <= high[first].max(0)) & (high[second] >= low[first].min(0))).all(1)
        ]
    if len(first) * len(second) <= 1 << 14:
        meet = ((low[first, None] <= high[second]) & (high[first, None] >= low[second])).all(2)
        i, j = np.nonzero(np.triu(meet, 1) if is_self else meet)
        yield np.stack([first[i], second[j]], axis=1)
        return
    if len(first) < len(second):
        first, second = second, first
    centres = low[first] + high[first]
    a, b = np.array_split(first[np.argsort(centres[:, np.ptp(centres, axis=0).argmax()])], 2)
    for pair in [(a, a), (b, b), (a, b)] if is_self else [(a, second), (b, second)]:
        yield from overlapping_boxes(low, high, *pair)


def count_crossings(soup):
    """How many sides of triangles go through another triangle, or are folded flat."""
    points, triangles, every = soup.points.astype(float), soup.weld()[1], np.arange(len(soup))
    pairs = np.concatenate([*overlapping_boxes(points.min(1), points.max(1), every, every)])
    shared = (triangles[pairs[:, 0], :, None] == triangles[pairs[:, 1], None]).sum(axis=(1, 2))
    normals = soup.face_normals()
    count = np.sum((normals[pairs[:, 0]] * normals[pairs[:, 1]]).sum(1)[shared == 2] < 1e-12 - 1)
    first, second = np.concatenate([pairs[shared < 2], pairs[shared < 2, ::-1]]).T
    heights = np.einsum("ijk,ik->ij", points[first] - points[second, :1], normals[second])
    heights[np.abs(heights) < 1e-12 * np.abs(points).max()] = 0
    for i in range(3):
        through = heights[:, i] * heights[:, i - 1] < 0
        start, end = points[first[through], i], points[first[through], i - 1]
        rays = points[second[through]] - start[:, None]
        turns = np.einsum("ijk,ik->ij", np.cross(rays, np.roll(rays, 1, axis=1)), end - start)
        is_own = triangles[first[through]][:, [i, i - 1], None] == triangles[second[through], None]
        count += np.sum(((turns > 0).all(1) | (turns < 0).all(1)) & ~is_own.any(axis=(1, 2)))
    return count


def read_stl(path):
    data = path.read_bytes()
    layout = np.dtype([("normal", "<f4", 3), ("points", "<f4", (3, 3)), ("attributes", "<u2")])
    facets = np.frombuffer(data, layout, offset=84)
    assert len(facets) == struct.unpack_from("<I", data, 80)[0]
    return Soup(facets["points"], np.repeat(facets["normal"][:, None], 3, axis=1))


def read_obj(path):
    rows = {"v": [], "vn": [], "f": [], "#": [], "o": []}
    for line in path.read_text().splitlines():
        kind, *words = line.replace("//", " ").split()
        rows[kind].append(words)
    faces = np.array(rows["f"], dtype=int) - 1
    vertices = np.array(rows["v"], dtype=np.float32)[faces[:, 0::2]]
    normals = np.array(rows["vn"], dtype=float)[faces[:, 1::2]]
    return Soup(vertices[..., :3], normals, vertices[..., 3:] * 255)


def read_ply(path):
    header, body = path.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex")[1].split()[0])
    layout = np.dtype([("point", "<f4", 3), ("normal", "<f4", 3), ("color", "u1", 3)])
    faces = np.frombuffer(body, [("size", "u1"), ("at", "<i4", 3)], offset=count * layout.itemsize)
    assert (faces["size"] == 3).all()
    vertices = np.frombuffer(body, layout, count)[faces["at"]]
    return Soup(vertices["point"], vertices["normal"], vertices["color"].astype(int))


def model_in_3mf(path):
    with zipfile.ZipFile(path) as archive:
        target = ElementTree.fromstring(archive.read("_rels/.rels"))[0].get("Target")
        return ElementTree.fromstring(archive.read(target.lstrip("/")))


def read_3mf(path):
    model, columns = model_in_3mf(path), []
    assert model.get("unit") == "millimeter"
    for part in model.findall(".//{*}object"):
        vertices = [[each.get(axis) for axis in "xyz"] for each in part.findall(".//{*}vertex")]
        group = model.find(f".//{{*}}colorgroup[@id='{part.get('pid')}']")
        colors = [list(bytes.fromhex(color.get("color")[1:])) for color in group]
        triangles, default = part.findall(".//{*}triangle"), part.get("pindex")
        corners = [[int(triangle.get(f"v{i}")) for i in "123"] for triangle in triangles]
        picks = [[int(triangle.get(f"p{i}", default)) for i in "123"] for triangle in triangles]
        columns.append((np.array(vertices, dtype=np.float32)[corners], np.array(colors)[picks]))
    points, colors = map(np.concatenate, zip(*columns))
    return Soup(points, colors=colors)


def read_glb(path):
    """`materials` has the material of each triangle."""
    data = path.read_bytes()
    magic, version, total, text_size = struct.unpack_from("<4sIII", data)
    assert (magic, version, total) == (b"glTF", 2, len(data))
    document, numbers = json.loads(data[20 : 20 + text_size]), data[28 + text_size :]

    def access(number, kind):
        view = document["bufferViews"][document["accessors"][number]["bufferView"]]
        return np.frombuffer(numbers, kind, view["byteLength"] // 4, view["byteOffset"])

    columns, materials = [], []
    for primitive in (each for mesh in document["meshes"] for each in mesh["primitives"]):
        indices = access(primitive["indices"], "<u4").reshape(-1, 3)
        given = {
            name: access(number, "<f4").reshape(-1, 3)[indices]
            for name, number in primitive["attributes"].items()
        }
        material = document["materials"][primitive["material"]]
        assert set(material.get("extensions", [])) <= set(document.get("extensionsUsed", []))
        base = material["pbrMetallicRoughness"]["baseColorFactor"][:3]
        colors = given.get("COLOR_0", np.ones_like(given["NORMAL"])) * base
        columns.append((given["POSITION"], given["NORMAL"], colors))
        materials += [material] * len(indices)
    return Soup(*map(np.concatenate, zip(*columns)), materials)


READERS = {"stl": read_stl, "obj": read_obj, "ply": read_ply, "3mf": read_3mf, "glb": read_glb}


def mesh_of(sdfc, script, *arguments, cell=None, kind="stl"):
    """Meshes a script into part.KIND, and returns its triangles once they are known to be sound."""
    path = sdfc.folder / f"part.{kind}"
    sdfc(sdfc.path_of(script), "-o", path.name, *(["--cell", cell] if cell else []), *arguments)
    soup = READERS[kind](path)
    assert_sound(soup)
    return soup


def to_y_up(points):
    """A printer's points in the scene's axes."""
    return points[..., [0, 2, 1]] * [1, 1, -1]

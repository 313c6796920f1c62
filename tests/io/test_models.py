"""Solids from model files and from faces, against closed forms."""

import itertools
import struct
import subprocess
import zipfile

import numpy as np
import pytest
from numpy.linalg import norm

from library_cases import bounds_of
from meshes import mesh_of
from support import share_off

POINTS = np.random.default_rng(5).uniform(-4, 4, (1500, 3))


def cuboid(low, high):
    corners = np.array(list(itertools.product(*zip(low, high))), dtype=float)
    quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return corners[[[q[0], q[i], q[i + 1]] for q in quads for i in (1, 2)]]


def to_cuboid(low, high, points=POINTS):
    past = np.maximum(np.array(low) - points, points - high)
    return norm(past.clip(0), axis=1) + past.max(axis=1).clip(max=0)


def ring(count):
    """A torus about y with radii 2 and 1, of 4 * count^2 triangles."""
    u, v = np.meshgrid(*(np.linspace(0, 2 * np.pi, n + 1) for n in (2 * count, count)))
    grid = np.stack([(2 + np.cos(v)) * np.cos(u), np.sin(v), (2 + np.cos(v)) * np.sin(u)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.concatenate([np.stack(t, axis=2).reshape(-1, 3, 3) for t in ([a, b, c], [a, c, d])])


TO_RING = np.hypot(np.hypot(POINTS[:, 0], POINTS[:, 2]) - 2, POINTS[:, 1]) - 1
LOW, HIGH = [-1, 0, -3], [2, 1.5, 1]


def z_up(triangles):
    return triangles[..., [0, 2, 1]] * [1, -1, 1]


def binary_stl(triangles, header=b""):
    facets = np.zeros(len(triangles), [("n", "<f4", 3), ("p", "<f4", (3, 3)), ("a", "<u2")])
    facets["p"] = z_up(triangles)
    return header.ljust(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def text_stl(triangles):
    loops = ["".join(f"vertex {x:e} {y:e} {z:e}\n" for x, y, z in t) for t in z_up(triangles)]
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{v}endloop\nendfacet\n" for v in loops)
    return f"solid part\n{facets}endsolid part\n"


def model(sdfc, content, name="a.stl"):
    sdfc.write(binary_stl(content) if isinstance(content, np.ndarray) else content, name)
    return f'mesh("{name}")'


@pytest.mark.parametrize("kind", ["stl", "obj", "ply", "3mf", "glb"])
def test_what_we_write_reads_back(sdfc, kind):
    shape = "difference(box([3, 2, 5]), sphere(1.2).translate([1, 1, 2])).translate([0.5, 1, -0.7])"
    sdfc(sdfc.path_of(shape), "-o", f"a.{kind}", "--cell", 0.1)
    read, formula = sdfc.probe(f'mesh("a.{kind}")', POINTS), sdfc.probe(shape, POINTS)
    assert abs(read - formula)[formula < 0].max() < 0.02
    assert (read > formula - 0.02).all()


BLOCK = cuboid(LOW, HIGH)
SAVED = {
    "binary that starts with solid": binary_stl(BLOCK, b"solid made by a CAD program"),
    "padded": binary_stl(BLOCK) + b"\r\n",
    "text": text_stl(BLOCK),
    "from Windows": "\ufeff" + text_stl(BLOCK).replace("\n", "\r\n"),
    "UTF-16": text_stl(BLOCK).encode("utf-16"),
    "capitals": text_stl(BLOCK).upper(),
    "inside out": BLOCK[:, ::-1],
    "a missing triangle": BLOCK[1:],
    "a missing side": BLOCK[2:],
    "flipped triangles": np.concatenate([BLOCK[:5, ::-1], BLOCK[5:]]),
    "a double triangle": np.concatenate([BLOCK, BLOCK[:1]]),
    "all triangles twice": np.concatenate([BLOCK, BLOCK]),
    "corners that nearly meet": BLOCK + np.random.default_rng(1).normal(size=BLOCK.shape) * 3e-7,
    "a split edge": np.concatenate(
        [BLOCK[1:], [[BLOCK[0, i], BLOCK[0, :2].mean(axis=0), BLOCK[0, 2]] for i in (0, 1)]]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_distance_is_exact_however_it_was_saved(sdfc, name):
    assert abs(sdfc.probe(model(sdfc, SAVED[name]), POINTS) - to_cuboid(LOW, HIGH)).max() < 2e-5


@pytest.mark.parametrize("engine", ["portable", ""])
def test_a_fine_mesh_with_holes_and_flips(sdfc, engine, monkeypatch):
    monkeypatch.setenv("SDFC_CPU", engine) if engine else None
    triangles, random = ring(60), np.random.default_rng(2)
    is_flipped = random.random(len(triangles)) < 0.2
    triangles[is_flipped] = triangles[is_flipped, ::-1]
    shape = model(sdfc, triangles[random.random(len(triangles)) > 0.05])
    assert abs(sdfc.probe(shape, POINTS) - TO_RING).max() < 0.01
    for point, expected in zip(POINTS[:20].tolist(), TO_RING):
        shape = f'assert(abs(distance(mesh("a.stl"), {point}) - {expected}) < 0.01)\n{shape}'
    sdfc.check(shape)


def test_shells_may_overlap_and_hold_cavities(sdfc):
    boxes = [([-3, -3, -3], [1, 1, 1]), ([0, 0, 0], [3, 3, 3]), ([-2, -2, -2], [-1, -1, 0])]
    triangles = np.concatenate([cuboid(*boxes[0]), cuboid(*boxes[1]), cuboid(*boxes[2])[:, ::-1]])
    inside = [to_cuboid(*box) < 0 for box in boxes]
    distance = sdfc.probe(model(sdfc, triangles), POINTS)
    assert ((distance < 0) == ((inside[0] | inside[1]) & ~inside[2])).all()


def test_rays_through_corners_and_edges(sdfc):
    grid = np.array(list(itertools.product(np.arange(-3.5, 3, 0.5), repeat=3)))
    distance = sdfc.probe(model(sdfc, BLOCK), grid)
    assert abs(distance - to_cuboid(LOW, HIGH, grid)).max() < 1e-5


def test_nodes_place_their_meshes_and_3mf_has_units(sdfc):
    vertices = "".join('<vertex x="%g" y="%g" z="%g"/>' % tuple(p) for p in BLOCK.reshape(-1, 3))
    faces = "".join(f'<triangle v1="{i}" v2="{i + 1}" v3="{i + 2}"/>' for i in range(0, 36, 3))
    with zipfile.ZipFile(sdfc.folder / "a.3mf", "w") as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships><Relationship Target="/3D/3dmodel.model" Id="r" Type='
            '"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
        )
        archive.writestr(
            "3D/3dmodel.model",
            f'<model unit="centimeter"><resources><object id="1"><mesh><vertices>{vertices}'
            f"</vertices><triangles>{faces}</triangles></mesh></object></resources><build>"
            '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></build></model>',
        )
    assert np.allclose(bounds_of(sdfc, 'mesh("a.3mf")'), [[40, -30, -15], [70, 10, 0]])
    subprocess.run(["assimp", "export", "a.3mf", "a.glb"], cwd=sdfc.folder, capture_output=True)
    assert np.allclose(bounds_of(sdfc, 'mesh("a.glb")'), [[4, 0, -3], [7, 1.5, 1]])


def test_a_3mf_may_keep_its_objects_in_further_models(sdfc):
    vertices = "".join('<vertex x="%g" y="%g" z="%g"/>' % tuple(p) for p in BLOCK.reshape(-1, 3))
    faces = "".join(f'<triangle v1="{i}" v2="{i + 1}" v3="{i + 2}"/>' for i in range(0, 36, 3))
    root = (
        '\ufeff<model><resources><object id="1"><components><component p:path="/3D/b.model" '
        'objectid="1"/><component p:path="%s" objectid="1" transform="-1 0 0 0 1 0 0 0 1 0 0 0"/>'
        '</components></object></resources><build><item objectid="1"/></build></model>'
    )
    for name, path in [("a.3mf", "/3D/b.model"), ("loop.3mf", "/3D/a.model")]:
        with zipfile.ZipFile(sdfc.folder / name, "w") as archive:
            archive.writestr("3D/a.model", root % path)
            archive.writestr(
                "3D/b.model",
                f'<model><resources><object id="1"><mesh><vertices>{vertices}</vertices>'
                f"<triangles>{faces}</triangles></mesh></object></resources><build/></model>",
            )
    inside = to_cuboid([-2, -3, -1.5], [2, 1, 0]) < 0
    assert ((sdfc.probe('mesh("a.3mf")', POINTS) < 0) == inside).all()
    assert "damaged" in sdfc.error('mesh("loop.3mf")')


def test_a_model_is_meshed_again_with_its_sharp_edges(sdfc):
    soup = mesh_of(sdfc, model(sdfc, BLOCK) + ".rotate(y: 30deg)")
    assert soup.volume() == pytest.approx(18, rel=1e-4) and len(soup) < 100


@pytest.mark.parametrize("backend", ["cpu", "gl"])
@pytest.mark.parametrize(
    "triangles, formula",
    [(BLOCK, "box([3, 1.5, 4]).translate([0.5, 0.75, -1])"), (ring(50), "torus(2, 1)")],
)
def test_it_is_drawn_like_its_formula(sdfc, triangles, formula, backend):
    scene = "camera([4, 6, 8])\nunion({}, sphere(1).translate([2, 1.5, 1]), blend: 0.5)"
    pictures = [
        sdfc.render(scene.format(shape), "--samples", 1, "--backend", on, size="96x64")
        for shape, on in [(model(sdfc, triangles), backend), (formula, "cpu")]
    ]
    assert share_off(*pictures, by=16) < 0.01


@pytest.mark.parametrize("triangles", [BLOCK, ring(12)])
def test_a_standalone_shader_holds_it(sdfc, triangles):
    messages = sdfc(sdfc.path_of(model(sdfc, triangles)), "-o", "a.frag").stderr
    assert ("coarse copy" in messages) == (len(triangles) > 96)
    subprocess.run(["glslangValidator", "a.frag"], cwd=sdfc.folder, check=True, capture_output=True)


PLY = (
    "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
)
PLY += "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n"


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.stl", b"", "it is empty"),
        ("a.stl", binary_stl(BLOCK)[:-60], "cut short"),
        ("a.stl", text_stl(BLOCK)[:-200], "cut short"),
        ("a.stl", b"\0" * 80 + b"\xff" * 60, "it should hold 4294967295 triangles"),
        ("a.stl", "<html>Not found</html>", "not an STL file"),
        ("a.stl", binary_stl(BLOCK * np.nan), "not a number"),
        ("a.stl", binary_stl(BLOCK[:2]), "enclose nothing"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "damaged"),
        ("a.ply", PLY.format("ascii", 3), "cut short"),
        ("a.ply", PLY.format("ascii", 3) + "3 0 1 99999999\n", "damaged"),
        ("a.ply", PLY.format("binary_little_endian", 2000000000), "cut short"),
        ("a.3mf", b"PK\3\4 and no more", "cut short"),
        ("a.glb", b"glTF\2\0\0\0\xff\xff\xff\x7f\xff\xff\xff\x7fJSON{}", "damaged"),
        ("a.step", "ISO-10303-21;", "must end in .stl"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files_are_located(sdfc, name, content, message):
    first_line = sdfc.error("\n" + model(sdfc, content, name)).splitlines()[0]
    assert first_line.startswith("scene.sdf:2:") and message in first_line


def test_import_points_to_the_readers(sdfc):
    assert '`mesh("body.STL")`' in sdfc.error('import "body.STL"')
    assert '`svg("logo.svg")`' in sdfc.error('import "logo.svg"')


@pytest.mark.parametrize(
    "name, advice",
    [("a.stl", '`mesh("a.stl")`'), ("a.svg", '`svg("a.svg")`'), ("a.glsl", '`import "a.glsl"`')],
)
def test_a_file_given_in_place_of_a_script_is_named_with_its_way_in(sdfc, name, advice):
    (sdfc.folder / name).write_bytes(b"\x07\xff")
    assert advice in sdfc(name, "--check", status=1).stderr


def test_a_polyhedron_may_have_hollow_faces_that_go_either_way(sdfc):
    outline = [[3, 1], [1, 1], [1, 3], [-2, 3], [-2, -1], [3, -1]]
    points = [[*corner, z] for z in (-1, 1) for corner in outline]
    faces = [[i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6] for i in range(6)]
    faces += [list(range(6)), list(range(6, 12))]
    expected = sdfc.probe(f"polygon({outline}).extrude(2)", POINTS)
    assert abs(sdfc.probe(f"polyhedron({points}, {faces})", POINTS) - expected).max() < 1e-5
    assert "a face is missing along the edge" in sdfc.error(f"polyhedron({points}, {faces[1:]})")
    assert "the number of a point" in sdfc.error(f"polyhedron({points}, [[0, 1, 12]])")

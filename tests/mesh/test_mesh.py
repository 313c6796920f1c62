"""Meshes are sound, have geometry's measures, and keep sharp and thin things."""

import itertools
import random
import re
import resource
from math import pi, radians

import numpy as np
import pytest
from meshes import Soup, assert_sound, count_crossings, mesh_of, to_y_up
from support import IS_SANITIZED, ROOT

TILTED_CUBE = "box(20).rotate(x: 20deg, y: 35deg, z: 10deg)"
SHARED_EDGE = "box(10).translate(x: 5, y: 5); box(10).translate(x: -5, y: -5)"


def rotation(axis, degrees):
    cosine, sine = np.cos(radians(degrees)), np.sin(radians(degrees))
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[[i, i, j, j], [i, j, i, j]] = cosine, -sine, sine, cosine
    return matrix


def tetrahedron(shift=0, scale=1):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], dtype=np.float32)
    triangles = (corners * scale + shift)[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], :]
    return (triangles if np.prod(np.broadcast_to(scale, 3)) > 0 else triangles[:, ::-1]).astype(
        "f4"
    )


@pytest.mark.parametrize(
    "triangles, fault",
    [
        (tetrahedron()[:3], "one side only"),
        (tetrahedron()[:, ::-1], "inward"),
        (tetrahedron(scale=[1, 1, 0]), "no area"),
        (np.concatenate([tetrahedron(), tetrahedron(scale=-1)]), "two fans"),
        (np.concatenate([tetrahedron(), tetrahedron(scale=[1, -1, -1])]), "used twice"),
    ],
)
def test_the_checker_finds_faults(triangles, fault):
    with pytest.raises(AssertionError, match=fault):
        assert_sound(Soup(triangles))


def test_the_checker_finds_crossings():
    apart, through = (np.concatenate([tetrahedron(), tetrahedron(shift)]) for shift in (0.5, 0.2))
    assert count_crossings(Soup(apart)) == 0
    assert count_crossings(Soup(through)) == 6


@pytest.mark.parametrize(
    "script, volume, euler_number",
    [
        (TILTED_CUBE, 8000, 2),
        ("torus(10, 3)", 2 * pi**2 * 10 * 3**2, 0),
        ("torus(8, 1.5)", 2 * pi**2 * 8 * 1.5**2, 0),
        ("box([30, 10, 20]).difference(cylinder(4, 20))", 6000 - pi * 4**2 * 10, 0),
        ("sphere(10).shell(1)", 4 / 3 * pi * (10.5**3 - 9.5**3), 4),
        ("box(20).difference(box(18))", 20**3 - 18**3, 4),
        (SHARED_EDGE, 2000, None),
        ("cone(8, 20).rotate(z: 30deg)", pi * 8**2 * 20 / 3, 2),
    ],
)
def test_volume_is_within_half_a_percent(sdfc, script, volume, euler_number):
    mesh = mesh_of(sdfc, script, cell=0.25)
    assert mesh.volume() == pytest.approx(volume, rel=0.005)
    assert euler_number in (None, mesh.euler_number())


@pytest.mark.parametrize("angles", [(20, 35, 10), (45, 45, 0), (1, 2, 3), (30, 0, 0), (77, 13, 51)])
def test_a_tilted_cube_keeps_its_corners_and_flat_faces(sdfc, angles):
    x, y, z = angles
    mesh = mesh_of(sdfc, f"box(20).rotate(x: {x}deg, y: {y}deg, z: {z}deg)", cell=0.25)
    turn = rotation(2, z) @ rotation(1, y) @ rotation(0, x)
    corners = np.array(list(itertools.product([-10, 10], repeat=3))) @ turn.T
    gaps = np.linalg.norm(corners[:, None] - to_y_up(mesh.vertices()), axis=2).min(axis=1)
    assert gaps.max() < 0.025
    assert mesh.area() == pytest.approx(2400, rel=1e-3)
    assert len(mesh) <= 24


def test_a_box_is_twelve_triangles_with_exact_corners_and_stands_upright(sdfc):
    mesh = mesh_of(sdfc, "box([10, 20, 30]).translate([1, 10, 2])")
    assert len(mesh) == 12
    assert set(map(tuple, mesh.vertices())) == set(itertools.product([-4, 6], [-17, 13], [0, 20]))


def test_vertices_lie_on_the_surface_and_triangles_near_it(sdfc):
    script = "union(sphere(6), torus(7, 2), blend: 2).difference(box([4, 20, 4])).rotate(x: 0.3)"
    mesh = mesh_of(sdfc, script, cell=0.25)
    assert np.abs(sdfc.probe(script, to_y_up(mesh.vertices()))).max() < 0.025
    assert np.abs(sdfc.probe(script, to_y_up(mesh.centres()))).max() < 0.025


@pytest.mark.parametrize(
    "script, volume, euler_number",
    [
        ("box([20, 0.1, 20])", 40, 2),
        ("box([40, 0.01, 40])", 16, 2),
        ("sphere(10).shell(0.01)", 4 * pi * 10**2 * 0.01, 4),
        ("box([20, 0.15, 20]).rotate(x: 25deg, z: 40deg)", 60, 2),
        ("sphere(10).shell(0.2)", 4 * pi * 10**2 * 0.2, 4),
    ],
)
def test_a_wall_thinner_than_a_cell_is_whole(sdfc, script, volume, euler_number):
    mesh = mesh_of(sdfc, script, cell=0.5)
    assert mesh.euler_number() == euler_number
    assert mesh.volume() == pytest.approx(volume, rel=0.1)


def test_a_wire_thinner_than_a_cell_is_one_piece(sdfc):
    mesh = mesh_of(sdfc, "capsule([-8, -5, -3], [8, 5, 3], 0.15)", cell=0.5)
    assert mesh.euler_number() == 2
    assert np.linalg.norm(np.ptp(mesh.vertices(), axis=0)) > 19


OFF_CENTRE = "translate([0.4142, 0.3183, 0.5772])"


@pytest.mark.parametrize(
    "script, volume",
    [
        ("box(10).translate(vec3(5)); box(10).translate(vec3(-5))", 2000),
        ("sphere(8).translate(x: 8); sphere(8).translate(x: -8)", 8 / 3 * pi * 8**3),
        (f"{OFF_CENTRE} {{ box(20) }}", 8000),
        (f"{OFF_CENTRE} {{ {SHARED_EDGE} }}", 2000),
        (f"{OFF_CENTRE} {{ box(20).rotate(z: 45deg) }}", 8000),
        ("field(p => 1e6 * (dot(p, p) - 100) ^ 3, bounds: [vec3(-12), vec3(12)])", 4000 / 3 * pi),
        ("field(p => 1e-6 * (length(p) - 10), bounds: [vec3(-12), vec3(12)])", 4000 / 3 * pi),
        ("field(p => length(p) < 10 ? -1 : 1, bounds: [vec3(-12), vec3(12)])", 4000 / 3 * pi),
        ("field(p => -1, bounds: [vec3(-5), vec3(5)])", 1000),
        ("sphere(1).scale([20, 5, 10])", 4000 / 3 * pi),
        ("box([8, 20, 8]).twist(0.1)", 1280),
    ],
)
def test_awkward_solids_are_sound(sdfc, script, volume):
    assert mesh_of(sdfc, script, cell=1).volume() == pytest.approx(volume, rel=0.02)


@pytest.mark.parametrize("place", [OFF_CENTRE, "rotate(x: 0.4, y: 0.7)"])
@pytest.mark.parametrize(
    "shapes, area",
    [
        ("box(20).translate(x: 10); box(20).translate(x: -10)", 4000),
        ("box(20).difference(box([10, 20, 10]))", 3000),
    ],
)
def test_flush_faces_leave_no_sheet_or_crack(sdfc, place, shapes, area):
    mesh = mesh_of(sdfc, f"{place} {{ {shapes} }}", cell=0.25)
    assert mesh.area() == pytest.approx(area, rel=0.01)


def test_white_noise_is_sound(sdfc):
    script = "field(p => hash(p * 50) - 0.5, bounds: [vec3(-9), vec3(9)], lipschitz: 1)"
    assert mesh_of(sdfc, script, cell=1).euler_number() < -100


def random_shape(rng, depth):
    """Whole sizes and places make many faces touch, or lie flush."""

    def size():
        return rng.choice([rng.randint(2, 8), round(rng.uniform(0.1, 8), 3)])

    if depth == 0:
        shape = rng.choice(
            [
                f"box([{size()}, {size()}, {size()}])",
                f"sphere({size() / 2})",
                f"cylinder({size() / 2}, {size()})",
                f"torus({size() / 2 + 2}, {size() / 4})",
                f"cone({size() / 2}, {size()})",
                f"star({size()}).extrude({size()})",
            ]
        )
    else:
        operator = rng.choice(["union", "union", "difference", "intersection"])
        pair = ", ".join(random_shape(rng, depth - 1) for _ in range(2))
        shape = f"{operator}({pair}, blend: {rng.choice([0, 0, 0.5, 2])})"
    return shape + rng.choice(
        [
            f".translate([{rng.randint(-3, 3)}, {rng.randint(-3, 3)}, {rng.randint(-3, 3)}])",
            f".rotate(x: {rng.randrange(360)}deg, y: {rng.randrange(360)}deg)",
            f".rotate(z: {45 * rng.randrange(8)}deg)",
            f".shell({size() / 10})",
            f".twist({size() / 20})",
            f".scale([1, {size() / 4}, -1])",
            ".displace(p => 0.3 * noise(2 * p))",
        ]
    )


@pytest.mark.parametrize("seed", range(12))
def test_random_scenes_are_sound_on_a_coarse_grid(sdfc, seed):
    rng = random.Random(seed)
    shapes = [random_shape(rng, depth) for depth in (0, 2, 3)]
    mesh = mesh_of(sdfc, "\n".join(["box(2)", *shapes]), cell=rng.choice([0.2, 0.25, 0.5, 1]))
    assert mesh.volume() > 4
    assert count_crossings(mesh) == 0


@pytest.mark.parametrize("seed", range(6))
def test_random_scenes_lie_within_their_tolerance_and_have_the_probed_volume(sdfc, seed):
    rng = random.Random(100 + seed)
    script = "\n".join(["box(2)", random_shape(rng, 0), random_shape(rng, 2)])
    mesh, tolerance = mesh_of(sdfc, script, "--tolerance", 0.02, cell=0.02), 0.02
    assert count_crossings(mesh) == 0
    # A point is near the surface if both sides of that are within its reach. Most are found along
    # the normal, and those at a sharp edge by trying all round, with steps that may just miss it.
    generator = np.random.default_rng(seed)
    chosen = generator.choice(len(mesh), 1000)
    points = np.einsum("ij,ijk->ik", generator.dirichlet([1] * 3, 1000), mesh.points[chosen])
    along = mesh.face_normals()[chosen, None] * np.linspace(-1, 1, 9)[:, None]
    ball = generator.uniform(-1, 1, (20000, 3))
    for steps in along, ball[np.linalg.norm(ball, axis=1) <= 1]:
        if len(points):
            places = to_y_up(points[:, None] + tolerance * steps).reshape(-1, 3)
            values = sdfc.probe(script, places).reshape(len(points), -1)
            points = points[(values.min(1) > tolerance / 20) | (values.max(1) <= 0)]
    assert len(points) == 0
    low, high = mesh.vertices().min(axis=0), mesh.vertices().max(axis=0)
    share = np.mean(sdfc.probe(script, to_y_up(generator.uniform(low, high, (40000, 3)))) <= 0)
    noise = 4 * np.sqrt(share * (1 - share) / 40000)
    assert mesh.volume() / np.prod(high - low) == pytest.approx(share, abs=noise + 1e-3)


def longest_side(scene):
    corners = np.array(re.match(r"solid scene from (.*) to (.*?);", scene).expand(r"\1 \2").split())
    return np.ptp(corners.astype(float).reshape(2, 3), axis=0).max()


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.sdf")), ids=lambda path: path.stem)
def test_every_bounded_example_is_sound(sdfc, example):
    scene = sdfc(example, "--dump", "scene").stdout
    parts = re.findall(r"^instance \d+: .*", scene, re.MULTILINE)
    assert parts
    if scene.startswith("flat"):
        assert "extrude" in refusal(sdfc, example)
    elif all("endless" in part for part in parts):
        assert "endless" in refusal(sdfc, example)
    else:
        # Resolving all 160,000 cubes of the sponge takes half a minute.
        cells = 64 if "fractal" in example.name else 200
        assert len(mesh_of(sdfc, example, "--cell", longest_side(scene) / cells)) >= 12


@pytest.mark.parametrize("radius, shift", [(0.001, 0), (5000, 0), (1, 3000)])
def test_the_default_cell_suits_any_scale(sdfc, radius, shift):
    mesh = mesh_of(sdfc, f"sphere({radius}).translate(x: {shift})")
    assert mesh.volume() == pytest.approx(4 / 3 * pi * radius**3, rel=0.003)


@pytest.mark.parametrize(
    "script, count",
    [
        ("sphere(1).translate(vec3(200)); sphere(1).translate(vec3(-200))", 2),
        ("field(p => length(p) - 1, bounds: [vec3(-500), vec3(500)])", 1),
    ],
)
def test_the_default_cell_follows_the_surface_and_not_its_box(sdfc, script, count):
    assert mesh_of(sdfc, script).volume() == pytest.approx(count * 4 / 3 * pi, rel=0.003)


def test_the_default_cell_keeps_a_small_part_beside_a_large_one(sdfc):
    mesh = mesh_of(sdfc, "box(100); sphere(0.8).translate(x: 52)")
    bead = Soup(mesh.points[mesh.centres()[:, 0] > 51])
    assert bead.volume() == pytest.approx(4 / 3 * pi * 0.8**3, rel=0.01)


@pytest.mark.parametrize("kind", ["stl", "3mf", "glb"])
def test_threads_do_not_change_the_file(sdfc, kind):
    script = sdfc.write("torus(8, 2).matte(#f00); box(9).rotate(x: 1, y: 1).metal(#fc0)")
    files = set()
    for threads in (1, 2, 7):
        sdfc(script, "-o", f"part.{kind}", "--cell", 0.12, "-j", threads)
        files.add((sdfc.folder / f"part.{kind}").read_bytes())
    assert len(files) == 1


def test_params_and_time_apply(sdfc):
    script = "param width = 1\nbox([width, 2, 2]).translate(x: 10 * time)"
    vertices = mesh_of(sdfc, script, "-D", "width=4", "--time", 3).vertices()
    assert (vertices[:, 0].min(), vertices[:, 0].max()) == (28, 32)


def test_the_summary_gives_triangles_pieces_size_and_volume(sdfc):
    summary = sdfc(sdfc.write("box([10, 20, 30])"), "-o", "part.stl").stderr
    assert re.search(r"12 triangles, 1 piece, 0 cavities.* 10 . 30 . 20 mm.* 6000 mm", summary)


def test_endless_shapes_are_left_out_with_a_warning(sdfc):
    script = "box(2)\nplane()"
    assert mesh_of(sdfc, script).volume() == pytest.approx(8)
    warnings = sdfc("scene.sdf", "-o", "part.stl").stderr
    assert "scene.sdf:2:1: warning: this shape is endless" in warnings


def refusal(sdfc, script, *arguments, **options):
    errors = sdfc(sdfc.path_of(script), "-o", "part.stl", *arguments, status=1, **options).stderr
    assert not (sdfc.folder / "part.stl").exists()
    return errors


@pytest.mark.parametrize(
    "script, message",
    [
        ("plane()", "1:1: error: this shape is endless"),
        ("sphere(1).repeat(4)", "error: this shape is endless"),
        ("circle(1)", "extrude"),
        ("sphere(1).difference(sphere(2))", "no solid to mesh"),
        ("sphere(1).intersection(sphere(1).translate(x: 5))", "no solid to mesh"),
    ],
)
def test_a_scene_with_nothing_to_mesh_is_an_error(sdfc, script, message):
    assert message in refusal(sdfc, script)


def test_a_cell_that_misses_the_solid_is_an_error(sdfc):
    assert "too large to find any surface" in refusal(sdfc, "sphere(1)", "--cell", 500)


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need endless address space")
def test_detail_beyond_memory_is_refused_with_a_cell_that_fits(sdfc):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))

    path = sdfc.write("sphere(1).displace(p => 0.05 * noise(12 * p))")
    errors = refusal(sdfc, path, "--cell", 2e-5, "-j", 1, preexec_fn=limit_memory)
    assert "fit in memory" in errors
    cell = re.search(r"--cell (\S+)", errors)[1]
    sdfc(path, "-o", "part.stl", "--cell", cell, "-j", 1, preexec_fn=limit_memory)


def test_a_cell_beyond_floats_is_refused_with_one_that_works(sdfc):
    script = "box(1).translate(x: 5000)"
    errors = refusal(sdfc, script, "--cell", 0.01)
    assert "floats cannot resolve" in errors
    cell = re.search(r"--cell (\S+)", errors)[1]
    assert mesh_of(sdfc, script, cell=cell).volume() == pytest.approx(1, rel=0.01)

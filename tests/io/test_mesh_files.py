"""Each format holds the same solid, with its normals and materials, and other programs read it."""

import re
import subprocess

import numpy as np
import pytest
from meshes import READERS, mesh_of, to_y_up
from support import to_linear

BRACKET = """
box([30, 10, 20], round: 1).difference(cylinder(4, 20)).matte(#ff8000)
box(8).rotate(x: 0.5, z: 0.4).translate([12, 6, 3]).metal(#0080ff)
"""
WITH_NORMALS = ["obj", "ply", "glb"]
WITH_COLORS = ["obj", "ply", "3mf", "glb"]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def linear_colors(mesh, kind):
    return mesh.colors if kind == "glb" else to_linear(mesh.colors)


@pytest.mark.parametrize("kind", READERS)
def test_printers_get_z_up_and_the_rest_y_up(sdfc, kind):
    points = mesh_of(sdfc, "box([1, 2, 3]).translate([1, 2, 3])", kind=kind).vertices()
    points = to_y_up(points) if kind in ("stl", "3mf") else points
    assert points.min(axis=0).tolist() == [0.5, 1, 1.5]
    assert points.max(axis=0).tolist() == [1.5, 3, 4.5]


@pytest.mark.parametrize("kind", ["stl", *WITH_NORMALS])
def test_flat_faces_have_their_own_normals(sdfc, kind):
    mesh = mesh_of(sdfc, "box(10).rotate(x: 0.3, y: 0.4)", cell=0.5, kind=kind)
    assert np.abs(mesh.normals - mesh.face_normals()[:, None]).max() < 2e-3


@pytest.mark.parametrize("kind", WITH_NORMALS)
def test_a_cylinder_has_a_smooth_side_and_sharp_rims(sdfc, kind):
    mesh = mesh_of(sdfc, "cylinder(5, 10)", cell=0.25, kind=kind)
    is_cap = np.abs(mesh.face_normals()[:, 1]) > 0.5
    assert np.abs(mesh.normals[is_cap] - np.sign(mesh.points[is_cap]) * [0, 1, 0]).max() < 0.02
    assert np.abs(mesh.normals[~is_cap] - mesh.points[~is_cap] * [0.2, 0, 0.2]).max() < 0.05


def test_a_flat_face_beside_a_fillet_is_shaded_flat(sdfc):
    mesh = mesh_of(sdfc, "box(20, round: 1)", cell=0.25, kind="ply")
    areas = np.linalg.norm(mesh.areas(), axis=1)
    tilts = np.linalg.norm(mesh.normals - mesh.face_normals()[:, None], axis=2).mean(axis=1)
    is_large = (areas > 2) & (np.abs(mesh.face_normals()).max(axis=1) > 0.999)
    assert areas[is_large].sum() > 0.7 * areas.sum()
    assert np.average(tilts[is_large], weights=areas[is_large]) < 0.02


@pytest.mark.parametrize("kind", WITH_COLORS)
def test_one_material_gives_its_colour(sdfc, kind):
    mesh = mesh_of(sdfc, "box(1).matte(#ff8000)", kind=kind)
    assert len(mesh) == 12
    assert np.abs(linear_colors(mesh, kind) - to_linear([255, 128, 0])).max() < 0.005


@pytest.mark.parametrize("kind", WITH_COLORS)
def test_a_pattern_survives_on_a_flat_face(sdfc, kind):
    script = "box(8).matte(p => length(p.yz) < 2 ? #f00 : #00f)"
    mesh = mesh_of(sdfc, script, cell=0.1, kind=kind)
    redness = linear_colors(mesh, kind)[..., 0].mean(axis=1)
    red_area = np.sum(redness * np.linalg.norm(mesh.areas(), axis=1)) / 2
    assert red_area == pytest.approx(2 * np.pi * 2**2, rel=0.05)
    assert len(mesh) < 4000


@pytest.mark.parametrize("kind", ["ply", "glb"])
@pytest.mark.parametrize("swing", [0.02, 0.4])
def test_a_ramp_of_colour_is_kept_with_few_triangles(sdfc, kind, swing):
    mesh = mesh_of(sdfc, f"box(8).matte(p => 0.5 + {swing} * sin(p.x))", cell=0.05, kind=kind)
    wanted = 0.5 + swing * np.sin(mesh.centres()[:, 0])
    assert np.abs(linear_colors(mesh, kind)[..., 0].mean(axis=1) - wanted).max() < 0.04
    assert len(mesh) < 20000


def test_glb_carries_metal_roughness_emission_and_glass(sdfc):
    script = """
    sphere(1).metal([1, 0.5, 0.25], roughness: 0.25)
    sphere(1).emissive([1, 0.5, 0], strength: 4).translate(x: 3)
    sphere(1).glass(ior: 1.25, color: [0.5, 1, 1], dispersion: 0.025).translate(x: 6)
    """
    mesh = mesh_of(sdfc, script, cell=0.1, kind="glb")
    which = np.rint(mesh.centres()[:, 0] / 3)
    groups = [[m for m, at in zip(mesh.materials, which) if at == i] for i in range(3)]
    assert all(material == group[0] for group in groups for material in group)
    metal, lamp, glass = (group[0] for group in groups)
    assert metal["pbrMetallicRoughness"] == {
        "baseColorFactor": [1, 0.5, 0.25, 1],
        "metallicFactor": 1,
        "roughnessFactor": 0.25,
    }
    assert lamp["emissiveFactor"] == [1, 0.5, 0]
    assert lamp["extensions"]["KHR_materials_emissive_strength"] == {"emissiveStrength": 4}
    glassy = {name.removeprefix("KHR_materials_"): x for name, x in glass["extensions"].items()}
    assert glassy["transmission"] == {"transmissionFactor": 1}
    assert glassy["ior"] == {"ior": 1.25}
    assert glassy["volume"]["attenuationColor"] == [0.5, 1, 1]
    assert glassy["dispersion"]["dispersion"] == pytest.approx(2)


def test_glb_bins_a_material_that_varies_everywhere(sdfc):
    script = "sphere(1).metal(p => 0.5 + 0.5 * p, roughness: p => 0.5 + 0.5 * p.y)"
    mesh = mesh_of(sdfc, script, cell=0.04, kind="glb")
    assert len({id(material) for material in mesh.materials}) <= 48
    assert np.abs(mesh.colors - (0.5 + 0.5 * mesh.points)).max() < 0.01
    roughness = [material["pbrMetallicRoughness"]["roughnessFactor"] for material in mesh.materials]
    assert np.abs(roughness - (0.5 + 0.5 * mesh.centres()[:, 1])).max() < 0.15


@pytest.mark.parametrize(
    "script", [BRACKET, "box(10).translate(x: 5, y: 5); box(10).translate(x: -5, y: -5)"]
)
def test_admesh_finds_nothing_to_repair(sdfc, script):
    mesh = mesh_of(sdfc, script, cell=0.25)
    report = run("admesh", sdfc.folder / "part.stl")
    counts = re.findall(
        r"^(.*(?:fixed|removed|added|reversed|Degen|Backw|discon).*?): +(\d+)", report, re.M
    )
    assert len(counts) >= 10
    assert [name for name, count in counts if count != "0"] == []
    assert float(re.search(r"Volume +: +(\S+)", report)[1]) == pytest.approx(
        mesh.volume(), rel=1e-3
    )


@pytest.mark.parametrize("kind", READERS)
def test_assimp_reads_the_same_solid(sdfc, kind):
    mesh = mesh_of(sdfc, BRACKET, cell=0.5, kind=kind)
    run("assimp", "export", sdfc.folder / f"part.{kind}", sdfc.folder / "copy.stl", "-fstlb")
    copy = READERS["stl"](sdfc.folder / "copy.stl")
    assert len(copy) == len(mesh)
    assert copy.volume() == pytest.approx(mesh.volume(), rel=1e-5)

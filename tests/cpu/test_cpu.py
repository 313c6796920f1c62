"""What must never change the CPU's picture: threads, regions, instruction sets, skipped work."""

import random

import numpy as np
import pytest

from support import load_picture, share_off

MATERIALS = [
    "matte({color})",
    "plastic({color})",
    "metal({color}, roughness: 0)",
    "glass(color: {color})",
    "emissive({color}, glow: 0.3)",
]


def vector(rng, low, high):
    return [round(rng.uniform(low, high), 3) for _ in range(3)]


def any_shape(rng):
    size = round(rng.uniform(0.2, 0.5), 3)
    shape = rng.choice(
        [
            f"sphere({size})",
            f"box({vector(rng, 0.3, 0.9)}, round: 0.05)",
            f"torus({size}, 0.1)",
            f"cylinder({size}, 0.7)",
            f"cone({size}, 0.8)",
            f"box([0.7, 0.8, 0.2]).twist({4 * size})",
        ]
    )
    x, y, z = vector(rng, -1.8, 1.8)
    return f"{shape}.rotate(x: {rng.random():.2f}, y: {rng.random():.2f}).translate([{x}, {1 + y / 3}, {z}])"


def any_scene(seed):
    """Separate parts under a hierarchy, and a blend that is long enough to be pruned."""
    rng = random.Random(seed)
    lines = [
        "camera(position: [1, 3, 6], target: [0, 0.8, 0])",
        f"sun(from: [0.6, 0.9, 0.5], softness: {'6deg' if seed % 2 else 0})",
        "ambient(0.2)",
        "plane().matte(0.6)",
    ]
    for _ in range(10):
        material = rng.choice(MATERIALS).format(color=vector(rng, 0.2, 0.9))
        lines.append(f"{any_shape(rng)}.{material}")
    members = ", ".join(any_shape(rng) for _ in range(40))
    lines.append(f"union({members}, blend: 0.2).scale(0.5).translate(z: 2).matte(0.7)")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_skipping_work_leaves_the_picture_alone(sdfc, seed):
    scene = any_scene(seed)
    plain = sdfc.render(scene, "--samples", 1, size="240x135", env={"SDFC_NO_SKIPPING": "1"})
    assert plain.std() > 10
    assert share_off(sdfc.render(scene, "--samples", 1, size="240x135"), plain) <= 0.002


@pytest.mark.parametrize("engine", ["avx2", "portable"])
def test_instruction_sets_agree(sdfc, engine):
    scene = any_scene(5)
    narrow = sdfc.render(scene, "--samples", 1, env={"SDFC_CPU": engine})
    assert share_off(narrow, sdfc.render(scene, "--samples", 1)) <= 0.002


def test_threads_and_regions_give_the_very_same_pixels(sdfc):
    scene = any_scene(7)
    whole = sdfc.render(scene, "--samples", 2, "-j", 1)
    assert np.array_equal(sdfc.render(scene, "--samples", 2, "-j", 5), whole)
    region = sdfc.render(scene, "--samples", 2, "--region", "37,21,70,45")
    assert np.array_equal(region, whole[21:66, 37:107])


def test_a_ray_lost_in_an_endless_part_sees_the_sky(sdfc):
    picture = sdfc.render(
        """
        camera(position: [3, 4, 9], target: [0, 2, 0], fov: 55deg)
        background([0, 0, 1])
        ambient(1)
        render(samples: 1, tonemap: "none")
        repeat(cell => { if (cell.y < 0 && hash(cell) > 0.5) { box(0.8).matte([1, 0, 0]) } }, 1)
        """,
        size="48x32",
    )
    assert (picture[:4] == [0, 0, 255]).all()
    assert (picture[-4:, :, 2] == 0).all()


def test_pruning_inside_one_long_field_leaves_the_picture_alone(sdfc):
    scene = """
        camera(position: [0.2, 0.1, 1.5], target: [0, 0, 0], fov: 25deg)
        sun(from: [0.1, 0.1, 1], softness: 0)
        ambient(0.1)
        render(samples: 1)
        field(p => {
          var d = 1
          for (i in range(24), j in range(24)) {
            let away = abs(p.xy - [i, j] / 12 + 1)
            d = min(d, max(max(away.x - 0.01 - i / 2000, away.y - 0.01 - j / 2000), away.x + away.y - 0.03))
          }
          d
        }, bounds: [vec3(-1), vec3(1)])
    """
    plain = sdfc.render(scene, size="128x128", env={"SDFC_NO_SKIPPING": "1"})
    assert plain.std() > 10
    assert share_off(sdfc.render(scene, size="128x128"), plain) <= 0.002


@pytest.mark.parametrize("samples", [1, 16])
def test_skipping_by_cones_loses_no_peak_or_wire(sdfc, samples):
    scene = """
        camera(position: [0, 2, 12], target: [0, 1, 0], fov: 30deg)
        ambient(0.8)
        background([0, 0, 1])
        render(occlusion: 0)
        fn wires(p) = length([mod(p.x, 1) - 0.5, p.z - hash(floor(p.x))]) - 0.01
        field(p => min(p.y - 3 * fbm(0.4 * p.xz), wires(p)), bounds: [vec3(-6), vec3(6)])
          .matte(p => [0.5 + p.z / 12, 0.5 + p.y / 12, 0])
    """
    plain = sdfc.render(scene, "--samples", samples, env={"SDFC_NO_SKIPPING": "1"})
    assert plain.std() > 10
    assert share_off(sdfc.render(scene, "--samples", samples), plain) <= 0.002


@pytest.mark.parametrize("gap, glow, count", [(1, 0.2, 2), (1, 0.6, 1), (-0.5, 0, 1)])
def test_a_shell_is_split_only_where_that_changes_nothing(sdfc, gap, glow, count):
    scene = """
        camera([0, 1, 9], target: [0, 0, 0])
        background(0)
        union(circle(1).translate(x: -{x}), circle(1).translate(x: {x})).{wall}.extrude(0.2)
          .emissive(#f84, glow: {glow})
    """
    whole = "deform(distance: d => abs(d) - 0.05, reach: 0.05, lipschitz: 1)"
    shell, whole = (scene.format(x=1 + gap / 2, wall=w, glow=glow) for w in ("shell(0.1)", whole))
    assert sdfc("-", "--dump", "scene", input=shell).stdout.count("\ninstance ") == count
    assert share_off(sdfc.render(shell), sdfc.render(whole)) <= 0.002


LETTERED = """
    camera(position: [0.5, 1, 3], target: [0, 0, 0], fov: 30deg)
    box([2, 1, 0.4]).difference(text("8&g", 0.7).extrude(1).translate(x: 0.2 * time)).plastic(0.6)
"""


def test_how_far_each_thread_has_got_with_pruning_never_shows(sdfc):
    whole = sdfc.render(LETTERED, "-j", 1, size="240x135")
    assert whole.std() > 10
    assert np.array_equal(sdfc.render(LETTERED, "-j", 3, size="240x135"), whole)
    region = sdfc.render(LETTERED, "--region", "100,50,30,30", size="240x135")
    assert np.array_equal(region, whole[50:80, 100:130])


def test_pruning_starts_anew_for_each_frame_of_a_moving_formula(sdfc, tmp_path):
    sdfc("-", "-o", "f%d.png", "--frames", "0-1", "--fps", 1, "--size", "240x135", input=LETTERED)
    alone = sdfc.render(LETTERED, "--time", 1, size="240x135")
    assert np.array_equal(load_picture(tmp_path / "f1.png"), alone)


@pytest.mark.parametrize(
    "script, warns",
    [
        ("camera([0, 2, 5]); plane(); sphere().translate(y: -2)", True),
        ("plane(); field(p => length(p) + 1)", True),
        ("camera([0, 0, 50000]); sphere()", True),
        ("plane()", False),
        ("camera([0, 0, 50]); sphere()", False),
    ],
)
def test_a_picture_with_no_shape_in_it_says_so(sdfc, script, warns):
    report = sdfc("-", "-o", "out.png", "--size", "64x36", input=script).stderr
    assert ("no ray met a shape" in report) == warns

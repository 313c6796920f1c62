"""The points that --probe reads, as people and other programs write them."""

import subprocess

import numpy as np
import pytest

from support import PROGRAM, TIMEOUT

BALL = "sphere(1)"


def probe(sdfc, data, script=BALL, status=0):
    data = data.encode() if isinstance(data, str) else data
    return sdfc(sdfc.write(script), "--probe", input=data, text=False, status=status)


@pytest.mark.parametrize(
    "text",
    [
        "3 4 0\n0 0 -2.5\n",
        "3 4 0\n0 0 -2.5",
        "3 4 0\r\n0 0 -2.5\r\n",
        "3 4 0\r0 0 -2.5\r",
        "\ufeff3 4 0\n0 0 -2.5\n",
        "  3\t4\u00a00 \n\n \n0 0 \u22122.5\n\n",
        "3,4,0\n0, 0, -2.5\n",
        '"3","4","0"\n,,\n"0","0","-2.5"\n',
        "3;4;0\n0;0;-2.5;\n",
        "# x y z\n+3. 4.0 .0 # outside\n0e0 -0 -25E-1\n",
        "3.000000000000000000000000 000000000000000000000004 0\n0 0 -2.5\n",
    ],
)
def test_every_spelling_gives_the_same_distances(sdfc, text):
    assert probe(sdfc, text).stdout == b"4\n1.5\n"


@pytest.mark.parametrize(
    "line, message",
    [
        ("1 2", "three numbers"),
        ("1 2 3 4", "three numbers"),
        ("x y z", "three numbers"),
        ("1 2 3m", "three numbers"),
        ("1 2-3", "three numbers"),
        ("#N/A,2,3", "three numbers"),
        ("1,,3", "three numbers"),
        ("1 2 nan", "three numbers"),
        ("1 2 3\0", "three numbers"),
        ("1 2 1e99", "too large"),
        ("1,5 2", "decimal point"),
        ("1,5;2,5;3", "decimal point"),
    ],
)
def test_a_bad_line_is_named_after_the_good_ones_are_answered(sdfc, line, message):
    result = probe(sdfc, f"3 4 0\r\n\r\n{line}\r\n3 4 0\r\n", status=1)
    assert result.stdout == b"4\n"
    assert b"line 3 " in result.stderr and message.encode() in result.stderr


def test_utf16_is_named(sdfc):
    assert b"UTF-16" in probe(sdfc, "3 4 0\n".encode("utf-16"), status=1).stderr


def test_the_length_of_a_line_has_a_limit(sdfc):
    line = "3 4 0".ljust(8 * 2**20 - 1)
    assert probe(sdfc, line + "\n").stdout == b"4\n"
    assert b"too long" in probe(sdfc, line + " \n", status=1).stderr


def test_a_flat_scene_takes_two_numbers_or_three(sdfc):
    assert probe(sdfc, "3 4\n3 4 9\n", "circle(1)").stdout == b"4\n4\n"


def test_many_points_keep_their_order(sdfc):
    points = np.random.default_rng(1).uniform(-9, 9, (300_000, 3))
    expected = np.linalg.norm(points, axis=1) - 1
    assert np.abs(sdfc.probe(BALL, points) - expected).max() < 1e-5


def test_each_line_is_answered_before_the_next_is_sent(sdfc):
    command = [PROGRAM, sdfc.write(BALL), "--probe"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for x in [2, 5]:
            run.stdin.write(b"%d 0 0\n" % x)
            assert float(run.stdout.readline()) == x - 1


def test_probing_ends_when_its_reader_leaves(sdfc):
    command = f"yes '0 0 0' | '{PROGRAM}' '{sdfc.write('sphere(1)')}' --probe | head -1"
    result = subprocess.run(command, shell=True, capture_output=True, timeout=TIMEOUT, check=True)
    assert result.stdout == b"-1\n"

"""Inputs that once showed a fault, and the fuzzers' seeds. See tests/fuzz/run."""

import subprocess

import pytest

from support import PROGRAM, ROOT, TIMEOUT


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/fuzz/cases/script/*")), ids=lambda path: path.name
)
def test_a_script_gets_an_answer_or_a_located_error(path):
    result = subprocess.run(
        [PROGRAM, "--check", path], capture_output=True, timeout=TIMEOUT, check=False
    )
    is_located = any(
        line.startswith(bytes(path)) and b": error: " in line for line in result.stderr.splitlines()
    )
    assert result.returncode == (1 if is_located else 0), result.stderr


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/fuzz/cases/glsl/*")), ids=lambda path: path.name
)
def test_glsl_gets_an_answer_or_a_located_error(sdfc, path):
    sdfc.write(path.read_bytes(), "model.glsl")
    script = sdfc.write('import "model.glsl"\nfield(sdf, lipschitz: 1)')
    result = subprocess.run(
        [PROGRAM, "--check", script], capture_output=True, timeout=TIMEOUT, check=False
    )
    assert result.returncode == (1 if b": error: " in result.stderr else 0), result.stderr

"""Runs each script under tests/script/cases, and holds it to the comments in it.

    // prints: TEXT      the next line that the script prints
    // error: TEXT       an error on this very line, whose message holds the text
    // warning: TEXT     the same for a warning
    // note: TEXT        a note that holds the text
    // at X Y Z: D       the distance that --probe gives there
    // options: WORDS    more of the command line

Nothing else may be printed or reported. Files in a folder named `imported` are not run themselves.
"""

import re
import shlex

import pytest
from support import ROOT

FOLDER = ROOT / "tests/script/cases"
SCRIPTS = sorted(path for path in FOLDER.rglob("*.sdf") if "imported" not in path.parts)
EXPECTATION = re.compile(r"// (prints|error|warning|note|options|at [-\d. ]+): ?(.*?)(?= // |$)")
DIAGNOSTIC = re.compile(r"(?:(.*?):(\d+):\d+: |sdfc: | +)(error|warning|note): (.*)")
QUOTED_SOURCE = re.compile(r" *\d* \|( |$)")


def expectations(path):
    """Each (kind, line number, text) in a script's comments."""
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return [(m[1], number, m[2]) for number, line in lines for m in EXPECTATION.finditer(line)]


def check_reports(path, expected, output):
    lines = [line for line in output.splitlines() if not QUOTED_SOURCE.match(line)]
    reports = [match for match in map(DIAGNOSTIC.fullmatch, lines) if match]
    printed = [line for line in lines if not DIAGNOSTIC.fullmatch(line)]
    assert printed == [text for kind, _, text in expected if kind == "prints"], output

    found = sorted((m[3], int(m[2] or 0), m[4]) for m in reports if m[3] != "note")
    wanted = sorted(item for item in expected if item[0] in ("error", "warning"))
    assert [item[:2] for item in found] == [item[:2] for item in wanted], output
    for (_, _, message), (_, _, text) in zip(found, wanted):
        assert text in message, output
    for text in (text for kind, _, text in expected if kind == "note"):
        assert any(m[3] == "note" and text in m[4] for m in reports), output
    assert all(m[1] is None or m[1].startswith(str(path.parent)) for m in reports), output


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: str(path.relative_to(FOLDER)))
def test_script(sdfc, path):
    expected = expectations(path)
    assert expected, "the script expects nothing"
    options = [
        word for kind, _, text in expected if kind == "options" for word in shlex.split(text)
    ]
    fails = any(kind == "error" for kind, _, _ in expected)
    output = sdfc.check(path, *options, status=int(fails))
    check_reports(path, expected, output)

    probes = [(kind.split()[1:], float(text)) for kind, _, text in expected if kind[:3] == "at "]
    if probes:
        distances = sdfc.probe(path, [point for point, _ in probes], *options)
        assert distances == pytest.approx([distance for _, distance in probes], abs=1e-4)

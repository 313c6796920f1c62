"""Times llvmpipe's compiling of exported shaders: lettering of two lengths, and every example."""

import tempfile
from pathlib import Path

from exports import TINY
from race import row
from runners import ROOT, draw_export

LETTERINGS = ("Go", "The quick brown foxes jump")
ROUNDS = 3


def compile_ms(script: Path) -> float:
    return min(draw_export(script, TINY).script_ms for _ in range(ROUNDS))


def main() -> None:
    row("scene", "compile, ms")
    row(*["-" * 13] * 2)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "letters.sdf"
        for words in LETTERINGS:
            script.write_text(f'text("{words}").extrude(0.2)')
            row(f"{len(words.replace(' ', ''))} letters", f"{compile_ms(script):.0f}")
    for example in sorted((ROOT / "examples").glob("*.sdf")):
        row(example.stem, f"{compile_ms(example):.0f}")


if __name__ == "__main__":
    main()

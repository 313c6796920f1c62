"""Times each example on the CPU, and races the Dragon Ball against its own shader on llvmpipe."""

import tempfile
from pathlib import Path

import runners
from race import row

EXAMPLES = runners.ROOT / "examples"
SIZE = (960, 540)
TRIES = 5


def one_sample_ms(script: Path) -> float:
    return min(runners.draw_sdfc(script, SIZE, "--samples", 1).frame_ms for _ in range(TRIES))


def shader_ms(script: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder) / "scene.frag"
        runners.run(runners.SDFC, script, "-o", shader, "--target", "glsl330", "--samples", 1)
        return runners.draw_shader(shader, SIZE, frames=TRIES).frame_ms


def main() -> None:
    row("960×540, in ms", "one sample", "as it stands")
    row("---", "---", "---")
    for script in sorted(EXAMPLES.glob("*.sdf")):
        usual = runners.draw_sdfc(script, SIZE).frame_ms
        row(script.stem, f"{one_sample_ms(script):.0f}", f"{usual:.0f}")
    ball = EXAMPLES / "04-dragon-ball.sdf"
    cpu, shader = one_sample_ms(ball), shader_ms(ball)
    print(f"\nThe Dragon Ball: CPU {cpu:.0f} ms, llvmpipe {shader:.0f} ms ({shader / cpu:.1f}×)")


if __name__ == "__main__":
    main()

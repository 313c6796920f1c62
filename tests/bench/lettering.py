"""Times a line of 40 extruded letters against blend-12, under the same camera and light."""

import tempfile
from pathlib import Path

from runners import SCENES, draw_sdfc

SIZE = (960, 540)
ROUNDS = 9
LINE = "The quick brown foxes jump over a lazy Dalmatian"


def main() -> None:
    blend = SCENES / "blend-12.sdf"
    setting = blend.read_text().split("union(")[0]
    with tempfile.TemporaryDirectory() as folder:
        letters = Path(folder) / "letters.sdf"
        letters.write_text(
            f'{setting}text("{LINE}", 0.16).extrude(0.1).translate(y: 1.1).matte([0.8, 0.45, 0.2])'
        )
        rounds = [[draw_sdfc(scene, SIZE) for scene in (blend, letters)] for _ in range(ROUNDS)]
    blend_ms, letters_ms = (min(drawing.frame_ms for drawing in each) for each in zip(*rounds))
    print(f"blend-12: {blend_ms:.1f} ms")
    print(f"40 letters: {letters_ms:.1f} ms, {letters_ms / blend_ms:.2f} times as long")


if __name__ == "__main__":
    main()

"""Times what the race leaves out: rich shading in a crowd, endless and moving scenes, growth with
the number of shapes, and the use of a second thread."""

import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import runners
from crowds import write_crowd
from race import SIZE, best_of, row
from runners import SCENES, SDFC, draw_sdfc, figure

FRAMES = 30
STAGE = "camera(position: [3, 4, 9], target: [0, 1, 0])\nrender(samples: 1)\nplane()\n"
ENDLESS = STAGE + "box([1, 2, 1], round: 0.1).difference(sphere(0.62)).repeat([3, 0, 3])"


def enriched(crowd: str) -> str:
    """With soft shadows and occlusion, and every tenth shape in glass."""
    lines = crowd.replace("softness: 0", "softness: 5deg").replace(", occlusion: 0", "").split("\n")
    lines[10::10] = [line.replace(".matte(", ".glass(color: ") for line in lines[10::10]]
    return "\n".join(lines)


def bobbing(crowd: str) -> str:
    return re.sub(r"\.translate\(\[([-.\d]+)", r".translate(y: sin(time + \1) / 3)\g<0>", crowd)


def time_scenes(folder: Path) -> None:
    crowd, script = write_crowd(folder, 1000).read_text(), folder / "scene.sdf"
    row("scene", "ms a frame")
    row("---", "---")
    stills = {
        "1,000 shapes with soft shadows, occlusion and glass": enriched(crowd),
        "an endless `repeat` in the studio's light": ENDLESS,
    }
    for name, text in stills.items():
        script.write_text(text)
        row(name, f"{best_of(5, lambda: draw_sdfc(script, SIZE)).frame_ms:.0f}")
    script.write_text(bobbing(crowd))
    options = ["--frames", f"1-{FRAMES}", "--size", "{}x{}".format(*SIZE), "--stats"]
    report = runners.run(SDFC, script, "-o", folder / "%d.jpg", *options)[1]
    row("1,000 moving shapes, frame after frame", f"{figure(report, 'render_ms:') / FRAMES:.0f}")


def peak_megabytes(script: Path) -> float:
    """Read while the finished picture waits in a full pipe."""
    command = [str(SDFC), str(script), "-o", "-", "--format", "png", "--size", "1280x720"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.read(1)
        kilobytes = figure(Path(f"/proc/{process.pid}/status").read_text(), "VmHWM:")
        process.communicate()
    return kilobytes / 1024


def time_growth(folder: Path) -> None:
    print()
    row("shapes", "compile, ms", "POV-Ray's parse", "frame, ms", "MB")
    row(*["---"] * 5)
    for count in (1000, 10000, 100000):
        script = write_crowd(folder, count)
        drawings = [draw_sdfc(script, SIZE) for _ in range(5)]
        parse = ""
        if shutil.which("povray"):
            twins = [runners.draw_povray(script.with_suffix(".pov"), (8, 8)) for _ in range(3)]
            parse = f"{min(twin.script_ms for twin in twins):.0f}"
        row(
            f"{count:,}",
            f"{min(drawing.script_ms for drawing in drawings):.0f}",
            parse,
            f"{min(drawing.frame_ms for drawing in drawings):.0f}",
            f"{peak_megabytes(script):.0f}",
        )


def time_threads() -> None:
    def frame_ms(threads: int) -> float:
        return draw_sdfc(SCENES / "blend-12.sdf", SIZE, "--samples", 16, "-j", threads).frame_ms

    with ThreadPoolExecutor(2) as pair:
        apart = max(sum(1 / ms for ms in pair.map(frame_ms, [1, 1])) for _ in range(5))
    together = max(1 / frame_ms(2) for _ in range(5))
    print(f"\nTwo threads do {together / apart:.0%} of what two one-thread runs do side by side.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        time_scenes(Path(folder))
        time_growth(Path(folder))
    time_threads()


if __name__ == "__main__":
    main()

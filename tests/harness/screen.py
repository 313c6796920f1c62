"""The real window on a virtual screen, driven as a user would: for the tests and the benchmark."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import ImageGrab

# Only there to end a hang.
PATIENCE = 120

T = TypeVar("T")


def wait_until(condition: Callable[[], T], what: str) -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


@contextmanager
def virtual_screen(size: str = "1280x800", dpi: int = 96) -> Iterator[str]:
    """Runs an X server of its own, and gives its name."""
    # With -r, a key does not repeat when a busy machine is slow to release it.
    command = ["Xvfb", "-displayfd", "1", "-r", "-noreset", "-nolisten", "tcp", "-dpi", str(dpi)]
    with subprocess.Popen(
        [*command, "-screen", "0", f"{size}x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Window:
    """sdfc showing a script. `lines` holds what it has printed, each with the time it came."""

    def __init__(self, program: Path, display: str, folder: Path, *arguments: str) -> None:
        self.display = display
        self.environment = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        # Xvfb gives its density through the core protocol only.
        self.environment["SDL_VIDEO_X11_XRANDR"] = "0"
        # SDL must keep off the desktop's bus.
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
        self.lines: list[tuple[float, str]] = []
        self.process = subprocess.Popen(
            [program, "--stats", "--backend", "cpu", *arguments],
            cwd=folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.listener = threading.Thread(target=self.listen)
        self.listener.start()
        self.id = wait_until(self.find, "the window")
        self.xdotool("windowfocus", self.id)

    def listen(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.lines.append((time.monotonic(), line.rstrip("\n")))

    def find(self) -> str:
        assert self.process.poll() is None, self.said()
        return self.run("xdotool", "search", "--onlyvisible", "--name", " - sdfc$").strip()

    def close(self) -> int:
        """Ends the program if it is still running, and gives its exit status."""
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        self.listener.join()
        return status

    def run(self, *command: str) -> str:
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        ).stdout

    def xdotool(self, *arguments: object) -> str:
        return self.run("xdotool", *map(str, arguments))

    def said(self, since: int = 0) -> str:
        return "".join(f"{line}\n" for _, line in self.lines[since:])

    def wait_for(self, text: str, since: int = 0) -> tuple[float, str]:
        """The first line that holds the text."""

        def first() -> list[tuple[float, str]]:
            is_running = self.listener.is_alive()
            found = [entry for entry in self.lines[since:] if text in entry[1]]
            assert found or is_running, self.said()
            return found

        return wait_until(first, repr(text))[0]

    @contextmanager
    def expecting(self, text: str = "finished:") -> Iterator[None]:
        """Waits, after the block, for a line that was not there before it."""
        since = len(self.lines)
        yield
        self.wait_for(text, since)

    def geometry(self) -> list[int]:
        """The window's left, top, width and height."""
        facts = self.xdotool("getwindowgeometry", "--shell", self.id).split()
        values = dict(fact.split("=") for fact in facts)
        return [int(values[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")]

    def grab(self) -> NDArray[np.int32]:
        x, y, width, height = self.geometry()
        picture = ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display)
        return np.asarray(picture.convert("RGB"), dtype=np.int32)

    def key(self, *keys: str) -> None:
        self.xdotool("key", *keys)

    def point_at(self, x: int, y: int) -> list[object]:
        return ["mousemove", "--window", self.id, x, y]

    def click(self, x: int, y: int, button: int = 1) -> None:
        self.xdotool(*self.point_at(x, y), "click", button)

    def drag(self, start: tuple[int, int], end: tuple[int, int], button: int = 1) -> None:
        press, release = ["mousedown", button], ["mouseup", button]
        self.xdotool(*self.point_at(*start), *press, *self.point_at(*end), *release)

    def resident_megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

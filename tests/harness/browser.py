"""Headless Chromium, driven through its debugging protocol on a pair of pipes."""

import base64
import io
import json
import os
import select
import shutil
import subprocess

from support import TIMEOUT, load_picture

FLAGS = """--headless --disable-gpu --enable-unsafe-swiftshader --disable-quic --no-first-run
--disable-background-networking --disable-component-update --disable-sync --hide-scrollbars
--remote-debugging-pipe""".split()

KEY_CODES = {"End": 35, "ArrowDown": 40}  # For the keys that the browser itself must act on.


class Browser:
    """One tab. `errors` collects what the page throws or logs as an error or a warning."""

    def __init__(self, profile, flags=()):
        program = shutil.which("chromium")
        assert program, "chromium is not installed"
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads the protocol from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
            + [*FLAGS, *flags, *sandbox, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.count, self.session = b"", 0, {}
        self.errors, self.requests, self.is_loaded = [], [], False
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.send(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "Chromium hangs"
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.note(message.get("method"), message.get("params"))
        return message

    def note(self, event, details):
        self.is_loaded |= event == "Page.loadEventFired"
        if event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        if event == "Runtime.exceptionThrown":
            self.errors.append(details)
        if event == "Log.entryAdded" and details["entry"]["level"] in ("warning", "error"):
            if "GPU stall" not in details["entry"]["text"]:
                self.errors.append(details["entry"]["text"])

    def send(self, method, **params):
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def resize(self, width, height, density=1, is_phone=False):
        self.send("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        metrics = {"width": width, "height": height, "deviceScaleFactor": density, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **metrics)

    def open(self, address):
        self.errors, self.requests = [], []
        # An address that differs only in its fragment would not be loaded again.
        for url in "about:blank", address:
            self.is_loaded = False
            self.send("Page.navigate", url=url)
            while not self.is_loaded:
                self.receive()

    def run(self, code):
        """The value of some JavaScript, once any promise is settled."""
        answer = self.send(
            "Runtime.evaluate", expression=code, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, condition):
        self.run(
            f"""new Promise(go => {{
              const timer = setInterval(() => ({condition}) && go(clearInterval(timer)), 20);
            }})"""
        )

    def mouse(self, kind, place, **details):
        x, y = place
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **details)

    def drag(self, start, end, button="left"):
        for kind, place in ("Pressed", start), ("Moved", end), ("Released", end):
            self.mouse(kind, place, button=button, clickCount=1)

    def press(self, *keys, shift=False):
        """Each key is named as in KeyboardEvent.key."""
        for key in keys:
            event = {"key": key, "modifiers": 8 * shift, "text": key if len(key) == 1 else ""}
            event["windowsVirtualKeyCode"] = KEY_CODES.get(key, 0)
            for kind in "keyDown", "keyUp":
                self.send("Input.dispatchKeyEvent", type=kind, **event)

    def touch(self, *moments):
        """Each moment is a list of the fingers' places."""
        kinds = ["Start"] + ["Move"] * (len(moments) - 1) + ["End"]
        for kind, places in zip(kinds, [*moments, []]):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
            self.send("Input.dispatchTouchEvent", type=f"touch{kind}", touchPoints=points)

    def screenshot(self):
        data = self.send("Page.captureScreenshot")["data"]
        return load_picture(io.BytesIO(base64.b64decode(data)))

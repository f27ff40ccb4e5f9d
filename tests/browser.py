"""Headless Chromium, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess
import time

import pytest


class Browser:
    def __init__(self, folder):
        program = shutil.which("chromium")
        if not program:
            pytest.skip("Chromium is not installed")
        (commands, self.commands), (answers, answering) = os.pipe(), os.pipe()
        flags = (
            "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --window-size=1280,900"
        )
        offline = "--disable-background-networking --disable-component-update --no-first-run"
        self.process = subprocess.Popen(
            [
                "bash",
                "-c",
                f'exec "$@" 3<&{commands} 4>&{answering}',
                "-",
                program,
                *flags.split(),
                *offline.split(),
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--no-proxy-server",
                f"--user-data-dir={folder}",
                "about:blank",
            ],
            pass_fds=(commands, answering),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(answering)
        self.answers, self.unread, self.count, self.session, self.events = answers, b"", 0, {}, []
        page = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **page)
        self.send("Runtime.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has exited"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params} | self.session
        with open(self.commands, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def __call__(self, script):
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not self(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)

    def open(self, url):
        self("window.isEarlierPage = true")
        self.send("Page.navigate", url=url)
        self.wait_for("!window.isEarlierPage && document.readyState == 'complete'")

    def close(self):
        os.close(self.commands)  # at which Chromium ends itself and its helpers
        self.process.wait(timeout=60)
        os.close(self.answers)

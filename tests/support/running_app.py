"""Run the app in its own process, as a user starts it."""

import http.client
import re
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

from support.machine import unavailable
from symfrp.extras import advice_if_missing


class App(NamedTuple):
    root: object
    port: int
    token: str
    process: subprocess.Popen

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    def ask(self, path, method="GET", has_cookie=True, body=None, **headers):
        """Send a request with the path unchanged, and return the response with its body read."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        cookie = {"Cookie": f"symfrp-{self.port}={self.token}"} if has_cookie else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers=cookie | headers)
        response = connection.getresponse()
        response.content = b"" if response.status == 101 else response.read()
        connection.close()
        return response


@contextmanager
def running_app(root):
    """Run the app, then assert that the server logged no error."""
    if advice := advice_if_missing("The app", "nicegui", "app"):
        unavailable(advice)
    command = [sys.executable, "-m", "symfrp", "app", "--no-browser"]
    with (root / "errors.log").open("w") as errors:
        process = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=errors, text=True)
    with process:
        try:
            port, token = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\S+)", process.stdout.readline()).groups()
            yield App(root, int(port), token, process)
        finally:
            process.terminate()
    assert "Traceback" not in (log := (root / "errors.log").read_text()), log

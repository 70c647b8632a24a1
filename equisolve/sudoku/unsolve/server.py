"""A local web server for the Unsolve page and the game's routes."""

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl

from equisolve.errors import InputError
from equisolve.runtime.progress import notice
from equisolve.sudoku.unsolve.game import Game

MAX_ADDRESS, USUAL_PORT = 2000, 8917
_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/script.js": ("script.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
_ROUTES = {"/grid": ["seed"], "/check": ["puzzle", "seed"], "/hint": ["puzzle", "seed"], "/reveal": ["seed"]}


class Server(ThreadingHTTPServer):
    """An HTTP server for playing Unsolve in a browser.

    It listens on 127.0.0.1 as soon as it is made. Call ``serve_forever`` to answer requests, and open the
    address in its ``url`` attribute.

    It keeps no state. These are its routes and their JSON keys, and any other request gets a 4xx status and
    an ``error``:

    - ``/grid?seed=S``: ``grid``, ``target``
    - ``/check?seed=S&puzzle=P``: ``unique``, ``solutions``, ``spare``; if not unique, ``other`` and ``cells``
    - ``/hint?seed=S&puzzle=P``: ``cell``, ``action``, ``aim``
    - ``/reveal?seed=S``: ``puzzle``, ``clues``, ``claim``

    Args:
        game: The game to serve.
        port: The port to listen on, or 0 for any free one. None means 8917, so that saved addresses work
            after a restart, or any free one if that is taken.
    """

    request_queue_size = 128

    def __init__(self, game: Game, port: int | None = 0) -> None:
        wanted = USUAL_PORT if port is None else port
        if not 0 <= wanted <= 65535:
            raise InputError(f"a port is from 0 to 65535, not {port}")
        try:
            super().__init__(("127.0.0.1", wanted), _Handler)
        except OSError as error:
            problem = f"cannot listen on port {wanted}: {error.strerror}"
            if port is not None:
                raise InputError(f"{problem}; choose another") from None
            super().__init__(("127.0.0.1", 0), _Handler)
            notice(f"note: {problem}; to open a saved address, change its port to {self.server_address[1]}")
        self.game, self.url = game, f"http://127.0.0.1:{self.server_address[1]}/"

    def server_bind(self) -> None:
        """Bind the socket without looking up the host's name."""
        TCPServer.server_bind(self)  # HTTPServer's own also looks up a host name, which can take seconds

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Report an error in handling ``request`` from ``client_address``, unless the browser just left."""
        if not isinstance(sys.exception(), ConnectionError):  # a browser may leave at any time
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout, disable_nagle_algorithm, default_request_version = 10, True, "HTTP/1.0"

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        # Any port, so that a tunnel works. Another name is another site's page, pointed at this machine.
        if self.headers.get("Host", "localhost").lower().partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(403, f"open the game at {self.server.url}")
        elif len(self.path) > MAX_ADDRESS:
            self.send_error(414, f"the address is longer than the limit of {MAX_ADDRESS:,} characters")
        elif self.headers.get("Content-Length", "0") != "0" or "Transfer-Encoding" in self.headers:
            self.send_error(413, "requests have no body")
        elif path in _FILES:
            self._send(200, _FILES[path][1], (_PAGE / _FILES[path][0]).read_bytes())
        elif path in _ROUTES:
            self._answer(path, parse_qsl(query, keep_blank_values=True))
        else:
            self.send_error(404, f"no such route; there are / and {', '.join(_ROUTES)}")

    def _answer(self, path: str, arguments: list[tuple[str, str]]) -> None:
        try:
            if sorted(name for name, _ in arguments) != _ROUTES[path]:
                raise InputError(f"{path} takes exactly {' and '.join(_ROUTES[path])}")
            answer = getattr(self.server.game, path[1:])(**dict(arguments))
        except InputError as error:
            self.send_error(400, str(error))
        else:
            self._send(200, "application/json", json.dumps(answer).encode())

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_IMPLEMENTED:
            code, message = 405, "the only method is GET"
        problem = (message or HTTPStatus(code).phrase)[:200]
        self._send(code, "application/json", json.dumps({"error": problem}).encode())

    def _send(self, code: int, kind: str, body: bytes) -> None:
        self.send_response(code)
        for name, value in {
            "Allow": "GET",
            "Cache-Control": "no-store",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
            "Content-Type": f"{kind}; charset=utf-8",
            "X-Content-Type-Options": "nosniff",
        }.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Log nothing, since a line for each click would scroll the game's address off the screen."""

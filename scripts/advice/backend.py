"""A server on loopback for the `http` backend, which can refuse writes and unlocks."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Backend(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.states: dict[str, bytes] = {}
        self.locks: dict[str, bytes] = {}
        self.refused: set[str] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def block(self, name: str) -> str:
        """Returns the configuration that keeps the state here under this name."""
        url = f"http://127.0.0.1:{self.server_port}/{name}"
        settings = "".join(f'{key} = "{url}"\n' for key in ("address", "lock_address", "unlock_address"))
        return f'terraform {{\nbackend "http" {{\n{settings}}}\n}}\n'


class Handler(BaseHTTPRequestHandler):
    server: Backend

    def answer(self) -> None:
        status, body = self.act(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_LOCK = do_UNLOCK = answer

    def act(self, body: bytes) -> tuple[int, bytes]:
        backend, name = self.server, self.path.split("?")[0].lstrip("/")
        if self.command in backend.refused:
            return 403, b""
        match self.command:
            case "GET":
                return (200, backend.states[name]) if name in backend.states else (404, b"")
            case "POST":
                backend.states[name] = body
            case "LOCK" if name in backend.locks:
                return 423, backend.locks[name]
            case "LOCK":
                backend.locks[name] = body
            case "UNLOCK":
                backend.locks.pop(name, None)
        return 200, b""

    def log_message(self, format: str, *args: object) -> None:
        pass

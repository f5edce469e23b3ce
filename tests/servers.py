"""Real servers on loopback: MinIO with dummy credentials, a relay before it, and a web server."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.clusters import LOOPBACK, Processes, free_port, listening, until

KEY, SECRET = "dummy-key", "dummy-secret-9f3a"


class Minio:
    def __init__(self, folder):
        self.processes, self.folder, self.port = Processes(folder), folder, free_port()
        self.options = {
            "key": KEY,
            "secret": SECRET,
            "endpoint_url": f"http://{LOOPBACK}:{self.port}",
        }
        self.env = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": self.options["endpoint_url"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
        env = quiet | {
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "HOME": str(self.folder),
        }
        address = f"{LOOPBACK}:{self.port}"
        self.process = self.processes.start(
            "minio", "server", self.folder / "disk", "--address", address, env=env
        )
        until(lambda: listening(self.port) and "API:" in self.process.said(), "MinIO")


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to a port and back, and counts them. `on_send` sees each block first."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__((LOOPBACK, 0), None)
        self.port, self.url = port, f"http://{LOOPBACK}:{self.server_address[1]}"
        self.sent, self.received, self.requests, self.on_send = 0, 0, [], lambda: None

    def finish_request(self, client, address):
        with socket.create_connection((LOOPBACK, self.port)) as server, suppress(OSError):
            threading.Thread(target=self._answer, args=[server, client], daemon=True).start()
            while block := client.recv(1 << 16):
                self.sent += len(block)
                self.requests += re.findall(rb"^([A-Z]+) /\S* HTTP/1", block)
                self.on_send()
                server.sendall(block)
            server.shutdown(socket.SHUT_RDWR)

    def _answer(self, server, client):
        with suppress(OSError):
            while block := server.recv(1 << 16):
                self.received += len(block)
                client.sendall(block)
            client.shutdown(socket.SHUT_RDWR)


class WebServer(ThreadingHTTPServer):
    """A static host of a folder. It knows only GET, and has the `quirks` that a test gives it.

    `faults` maps the end of a path to the statuses of its next answers; 0 breaks off half way.
    """

    request_queue_size = 64

    def __init__(self, folder):
        super().__init__((LOOPBACK, 0), _Static)
        self.folder, self.url = folder, f"http://{LOOPBACK}:{self.server_port}"
        self.quirks, self.faults, self.requests = set(), {}, []

    def handle_error(self, request, address):
        """A client may hang up once it has seen the headers."""


class _Static(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        quirks, path = server.quirks, server.folder / unquote(url.path).lstrip("/")
        server.requests.append(url.path)
        server.headers = self.headers
        due = [codes for end, codes in server.faults.items() if url.path.endswith(end) and codes]
        fault = due[0].pop(0) if due else None
        if fault:
            return self.send_error(fault)
        if path.is_dir() and "index" in quirks:
            moved = {} if url.path.endswith("/") else {"Location": url.path + "/"}
            return self._send(301 if moved else 200, b"<ul>", moved | {"Content-Type": "text/html"})
        if not path.is_file() or ("download" in quirks and url.query != "download=true"):
            return self.send_error(403 if "secretive" in quirks else 404)
        content, status = path.read_bytes(), 200
        headers = {} if "no version" in quirks else {"ETag": f'"{path.stat().st_mtime_ns}"'}
        if "Range" in self.headers and "no ranges" not in quirks:
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            size, first = len(content), int(first)
            if first >= size:
                return self._send(416, b"", {"Content-Range": f"bytes */{size}"})
            stop = min(int(last or size) + 1, size, first + 4096 if "short" in quirks else size)
            total = "*" if "no sizes" in quirks else size
            headers["Content-Range"] = f"bytes {first}-{stop - 1}/{total}"
            content, status = content[first:stop], 206
        return self._send(status, content, headers, is_cut=fault == 0)

    def _send(self, status, content, headers, is_cut=False):
        self.send_response(status)
        if "no sizes" not in self.server.quirks:
            self.send_header("Content-Length", len(content))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if is_cut else content)

    def log_message(self, *arguments):
        pass

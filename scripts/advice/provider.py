"""A provider that misbehaves on request, speaking plugin protocol 6.

Its remote system is a folder: `objects/` has a file for each object, and `fault` names the
misbehaviour. Release 1 has `faulty_thing` and `faulty_relic`. Release 2 raises their schema
version and adds the argument `colour`. Release 3 drops `faulty_relic`.

Terraform starts a provider several times for each command, and loading gRPC is slow. So this
program loads it once, and forks a process whenever the `plugin` script asks for one.
"""

import json
import os
import socketserver
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, NoReturn

import grpc
import msgpack

from wire import decode, encode

Thing = dict[str, Any]
Request = dict[int, Any]

UNKNOWN = msgpack.ExtType(0, b"\0")
# These are the numbers of an attribute's flags in the protocol.
REQUIRED, OPTIONAL, COMPUTED = 4, 5, 6
# This imitates what the Go runtime prints when two goroutines write to one map.
MAP_RACE = """fatal error: concurrent map writes

goroutine 41 [running]:
example.test/acme/terraform-provider-faulty/internal/provider.(*thingResource).Create(0xc000112000)
\tinternal/provider/thing.go:52 +0x1a5
"""


def unpack(value: bytes) -> Any:
    return msgpack.unpackb(decode(value)[1])


def pack(thing: Thing | None) -> bytes:
    return encode((1, msgpack.packb(thing)))


def error(summary: str, detail: str) -> bytes:
    return encode((1, 1), (2, summary), (3, detail))


class Provider:
    def __init__(self, release: int, remote: Path, log: Callable[[str], object]) -> None:
        self.release = release
        self.objects = remote / "objects"
        self.fault = (remote / "fault").read_text()
        self.log = log
        self.creating = threading.Lock()
        self.attributes = {"id": COMPUTED, "etag": COMPUTED, "name": REQUIRED, "size": OPTIONAL}
        if release >= 2:
            self.attributes["colour"] = OPTIONAL

    def answer(self, method: str, request: bytes) -> bytes:
        handlers = {
            "GetProviderSchema": self.schema,
            "UpgradeResourceState": self.upgrade,
            "ReadResource": self.read,
            "PlanResourceChange": self.plan,
            "ApplyResourceChange": self.apply,
            "ImportResourceState": self.adopt,
        }
        # To every other call, an empty message means that all is well.
        return handlers[method](decode(request)) if method in handlers else b""

    def schema(self, _: Request) -> bytes:
        attributes = [(2, encode((1, name), (2, '"string"'), (flag, 1))) for name, flag in self.attributes.items()]
        schema = encode((1, int(self.release >= 2)), (2, encode(*attributes)))
        types = ["faulty_thing"] if self.release >= 3 else ["faulty_thing", "faulty_relic"]
        return encode((1, encode((2, b""))), *[(2, encode((1, name), (2, schema))) for name in types])

    def upgrade(self, request: Request) -> bytes:
        return encode((1, self.fitted(json.loads(decode(request[3])[1]))))

    def adopt(self, request: Request) -> bytes:
        return encode((1, encode((1, request[1]), (2, self.fitted({"id": request[2].decode()})))))

    def read(self, request: Request) -> bytes:
        path = self.objects / unpack(request[2])["id"]
        if path.exists():
            return encode((1, self.fitted(json.loads(path.read_text()))))
        if self.fault == "read fails":
            detail = f"Could not read thing {path.name}: 404 Not Found"
            return encode((1, request[2]), (2, error("Error reading thing", detail)))
        return encode((1, pack(None)))

    def plan(self, request: Request) -> bytes:
        prior, planned = unpack(request[2]), unpack(request[3])
        if planned is None or planned == prior:
            return encode((1, request[3]))
        if self.fault == "invalid plan":
            planned["size"] = "default"
        if prior is None:
            planned["id"] = UNKNOWN
        if prior is None or self.fault != "stale etag":
            planned["etag"] = UNKNOWN
        response = encode((1, pack(planned)))
        if self.fault == "late replacement" and prior and isinstance(planned["size"], str):
            if planned["name"] == "user" and planned["size"] != prior["size"]:
                response += encode((2, encode((1, encode((1, "size"))))))
        return response

    def apply(self, request: Request) -> bytes:
        prior, thing = unpack(request[2]), unpack(request[3])
        if thing is None:
            (self.objects / prior["id"]).unlink(missing_ok=True)
            return encode((1, pack(None)))
        if self.fault == "name taken":
            detail = f"409 Conflict: a thing named {thing['name']} already exists"
            return encode((1, pack(None)), (3, error("Error creating thing", detail)))
        if self.fault == "map race":
            if not self.creating.acquire(blocking=False):
                self.die(MAP_RACE)
            time.sleep(0.3)
            self.creating.release()
        thing["id"] = prior["id"] if prior else uuid.uuid4().hex[:8]
        thing["etag"] = uuid.uuid4().hex[:8]
        (self.objects / thing["id"]).write_text(json.dumps(thing))
        return self.result(thing)

    def result(self, thing: Thing) -> bytes:
        """Returns the answer to a create or an update that the remote system has carried out."""
        timeout = error("Error creating thing", "timeout while waiting for state to become 'ready'")
        match self.fault:
            case "inconsistent":
                return encode((1, pack(thing | {"name": thing["name"].upper()})))
            case "absent":
                return encode((1, pack(None)))
            case "unknown":
                return encode((1, pack(thing | {"etag": UNKNOWN})))
            case "timeout with id":
                return encode((1, pack(thing)), (3, timeout))
            case "timeout without id":
                return encode((1, pack(None)), (3, timeout))
            case "stale etag":
                # The flag of the legacy type system makes core tolerate the changed value.
                return encode((1, pack(thing)), (4, 1))
            case "dies":
                self.die("")
        return encode((1, pack(thing)))

    def fitted(self, thing: Thing) -> bytes:
        return pack({name: thing.get(name) for name in self.attributes})

    def die(self, last_words: str) -> NoReturn:
        self.log(last_words)
        time.sleep(0.1)
        os._exit(2)


class Plugin(socketserver.StreamRequestHandler, grpc.GenericRpcHandler):
    """One process of the provider. It ends when Terraform asks, or when its script is gone."""

    def handle(self) -> None:
        release, remote = self.rfile.readline().decode().rstrip("\n").split(" ", 1)
        self.provider = Provider(int(release), Path(remote), lambda text: self.wfile.write(text.encode()))
        address = f"{remote}/{os.getpid()}.sock"
        server = grpc.server(ThreadPoolExecutor(10), handlers=[self])
        server.add_insecure_port(f"unix:{address}")
        server.start()
        self.wfile.write(f"1|6|unix|{address}|grpc|\n".encode())
        self.rfile.read()
        os._exit(0)

    def service(self, details: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler | None:
        _, service, method = details.method.split("/")
        if method == "Shutdown":
            os._exit(0)
        if service != "tfplugin6.Provider":
            return None
        return grpc.unary_unary_rpc_method_handler(lambda request, _: self.provider.answer(method, request))


if __name__ == "__main__":
    with socketserver.ForkingTCPServer(("127.0.0.1", 0), Plugin) as launcher:
        print(launcher.server_address[1], flush=True)
        launcher.serve_forever()

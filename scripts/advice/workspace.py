"""A temporary working directory of Terraform or OpenTofu, and what tftriage says about its errors."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from backend import Backend

SOURCE = "example.test/acme/faulty"


class Failure(Exception):
    """The advice, or a step on the way to it, did not do what was expected."""


def expect(condition: object, expectation: str) -> None:
    if not condition:
        raise Failure(f"expected that {expectation}")


@dataclass(frozen=True)
class Tools:
    program: Path
    tftriage: Path
    mirror: Path
    provider_port: int


@dataclass(frozen=True)
class Advice:
    program: str
    output: str
    text: str

    def command(self, start: str) -> str:
        """Returns the command that begins so, exactly as the advice writes it."""
        return self.quoted(f"{self.program} {start}")

    def quoted(self, start: str) -> str:
        """Returns the shortest piece of code in the advice that begins so."""
        pieces = [piece for piece in re.findall(r"`([^`]+)`", self.text) if piece.startswith(start)]
        expect(pieces, f"the advice names `{start}`")
        return min(pieces, key=len)

    def omits(self, command: str) -> None:
        expect(f"`{self.program} {command}" not in self.text, f"the advice names no `{command}`")


class Workspace:
    def __init__(self, tools: Tools, root: Path) -> None:
        self.tools = tools
        self.program = tools.program.name
        self.folder = root / "work"
        self.remote = root / "remote"
        self.transcript: list[str] = []
        self.followed: list[str] = []
        self.folder.mkdir()
        (self.remote / "objects").mkdir(parents=True)
        self.fault("")
        # With a mirror as the only source, `init` asks no registry.
        settings = root / "cli.tfrc"
        settings.write_text(f'provider_installation {{\nfilesystem_mirror {{\npath = "{tools.mirror}"\n}}\n}}\n')
        self.environment = {
            "PATH": f"{tools.program.parent}:/usr/bin:/bin",
            "HOME": str(root),
            "TMPDIR": str(root),
            "CHECKPOINT_DISABLE": "1",
            "TF_CLI_CONFIG_FILE": str(settings),
            "TF_DISABLE_PLUGIN_TLS": "1",
            "FAULTY_PORT": str(tools.provider_port),
            "FAULTY_REMOTE": str(self.remote),
        }

    @cached_property
    def backend(self) -> Backend:
        return Backend()

    def close(self) -> None:
        if "backend" in vars(self):
            self.backend.close()

    def write(self, content: str, name: str = "main.tf") -> None:
        (self.folder / name).write_text(content + "\n")

    def require(self, version: str, source: str = SOURCE) -> None:
        entry = f'faulty = {{ source = "{source}", version = "{version}" }}'
        self.write(f"terraform {{\nrequired_providers {{\n{entry}\n}}\n}}", "providers.tf")

    def start(self, configuration: str, version: str = "1.0.0") -> None:
        """Writes a configuration that uses the faulty provider, and initializes it."""
        self.require(version)
        self.write(configuration)
        self.run("init")

    def fault(self, name: str) -> None:
        (self.remote / "fault").write_text(name)

    def objects(self) -> list[str]:
        """Returns the ids of the objects in the faulty provider's remote system."""
        return sorted(path.name for path in (self.remote / "objects").iterdir())

    def instances(self) -> list[dict[str, Any]]:
        """Returns the resource instances in the local state."""
        path = self.folder / "terraform.tfstate"
        state = json.loads(path.read_text() or "{}") if path.exists() else {}
        return [instance for resource in state.get("resources", []) for instance in resource["instances"]]

    def tainted(self) -> list[bool]:
        return [instance.get("status") == "tainted" for instance in self.instances()]

    def shell(self, line: str, typed: str = "", succeeds: bool = True) -> str:
        """Runs a line as a user would, and returns all that it printed."""
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=self.folder,
            env=self.environment,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
        )
        self.transcript.append(f"$ {line}\n{done.stdout[-3000:]}")
        expect((done.returncode == 0) == succeeds, f"`{line}` {'succeeds' if succeeds else 'fails'}")
        return done.stdout

    def run(self, arguments: str) -> str:
        return self.shell(f"{self.program} {arguments}")

    def fail(self, arguments: str) -> str:
        return self.shell(f"{self.program} {arguments}", succeeds=False)

    def apply(self) -> None:
        self.run("apply -auto-approve")

    def follow(self, line: str, typed: str = "yes\n", succeeds: bool = True) -> str:
        """Runs a command from the advice, and agrees if it asks for confirmation."""
        self.followed.append(line)
        return self.shell(line, typed, succeeds)

    def expect_no_changes(self) -> None:
        self.run("plan -detailed-exitcode")

    def analyze(self, text: str, form: str = "json") -> str:
        command = [str(self.tools.tftriage), "analyze", "--format", form]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
        expect(done.stdout, f"tftriage prints a diagnosis: {done.stderr}")
        return done.stdout

    def diagnose(self, arguments: str, error: str, next_step: str) -> Advice:
        """Runs a command that must fail with this error, and returns the advice for its output."""
        return self.advice(self.fail(arguments), error, next_step)

    def advice(self, output: str, error: str, next_step: str) -> Advice:
        plain = " ".join(re.sub(r"\x1b\[[0-9;]*m|│", "", output).split())
        expect(error in plain, f"the error is {error!r}")
        version = self.run("version")
        findings = [item for item in json.loads(self.analyze(version + output))["findings"] if not item["noise"]]
        expect(findings, "tftriage finds the error")
        for item in findings:
            self.transcript.append(f"> {item['cause']}, {item['message_id']}, {item['next_step']}")
            self.transcript.extend(f">   {line}" for line in item["advice"]["reporter"])
        text = "\n".join(line for item in findings for line in item["advice"]["reporter"])
        other = "tofu" if self.program == "terraform" else "terraform"
        expect(findings[0]["next_step"] == next_step, f"the next step is {next_step}")
        expect(f"`{other} " not in text, f"the advice names no command of {other}")
        return Advice(self.program, plain, text)

"""Each scenario brings about a real error, follows the advice for it, and checks the effect."""

from dataclasses import dataclass
from typing import Callable

from workspace import Workspace

Steps = Callable[[Workspace], None]

APPLY = "apply -auto-approve"
DATA = 'resource "terraform_data" "a" {}\n'


@dataclass(frozen=True)
class Scenario:
    steps: Steps
    commands: tuple[str, ...]
    only: str | None


SCENARIOS: dict[str, Scenario] = {}


def scenario(*commands: str, only: str | None = None) -> Callable[[Steps], Steps]:
    """Registers a scenario, which fails unless it follows each of these commands or options.

    `only` names a program, for an error that the other does not have.
    """

    def register(steps: Steps) -> Steps:
        SCENARIOS[steps.__name__] = Scenario(steps, commands, only)
        return steps

    return register


def thing(label: str = "a", body: str = "") -> str:
    return f'resource "faulty_thing" "{label}" {{\nname = "{label}"\n{body}\n}}\n'


# Importing these modules registers their scenarios.
from . import backends, configuration, installation, resources  # noqa: E402, F401

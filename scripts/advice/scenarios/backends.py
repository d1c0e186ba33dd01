"""Locks, state that was not saved, changed backends, and workspaces."""

import json
import re

from workspace import Advice, Workspace, expect

from . import APPLY, DATA, scenario


def start(w: Workspace) -> None:
    w.write(DATA)
    w.write(w.backend.block("old"), "backend.tf")
    w.run("init")


def moved(w: Workspace) -> None:
    start(w)
    w.apply()
    w.write(w.backend.block("new"), "backend.tf")


def force_unlock(w: Workspace, advice: Advice, blocked: str) -> None:
    """Unlocks with the ID that the blocked run printed, which must be the holder's."""
    holder = json.loads(w.backend.locks["old"])["ID"]
    expect(re.search(rf"ID(=|: +){holder}", blocked), "the error gives the lock's ID")
    w.follow(f"{advice.command('force-unlock')} {holder}")
    expect(not w.backend.locks, "the lock is released")
    w.expect_no_changes()


def leave_lock(w: Workspace) -> str:
    start(w)
    w.backend.refused = {"UNLOCK"}
    # Whether a failed unlock fails the command differs between the programs.
    output = w.run(f"{APPLY} || true")
    w.backend.refused = set()
    return output


@scenario("force-unlock")
def lock_held(w: Workspace) -> None:
    leave_lock(w)
    advice = w.diagnose("plan", "Error acquiring the state lock", "unknown")
    force_unlock(w, advice, advice.output)


@scenario("force-unlock")
def lock_not_released(w: Workspace) -> None:
    advice = w.advice(leave_lock(w), "Error releasing the state lock", "inspect_state")
    force_unlock(w, advice, w.fail("plan -no-color"))


@scenario("state push errored.tfstate")
def state_not_saved(w: Workspace) -> None:
    start(w)
    w.backend.refused = {"POST"}
    advice = w.diagnose(APPLY, "Failed to persist state to backend", "inspect_state")
    w.backend.refused = set()
    expect("1 to add" in w.run("plan -no-color"), "another apply would create it twice")
    w.follow(advice.command("state push errored.tfstate"))
    w.expect_no_changes()


@scenario("init")
def backend_not_initialized(w: Workspace) -> None:
    w.write(DATA + w.backend.block("old"))
    w.follow(w.diagnose("plan", "Backend initialization required", "will_recur").command("init"))
    w.run("plan")


@scenario("init -migrate-state")
def backend_moved(w: Workspace) -> None:
    moved(w)
    w.follow(w.diagnose("plan", "Backend initialization required", "will_recur").command("init -migrate-state"))
    expect(b"terraform_data" in w.backend.states["new"], "the state is in the new place")
    w.expect_no_changes()


@scenario("init -reconfigure")
def backend_switched(w: Workspace) -> None:
    moved(w)
    before = dict(w.backend.states)
    w.follow(w.diagnose("init", "Backend configuration changed", "will_recur").command("init -reconfigure"))
    expect(w.backend.states == before, "no state is copied")
    expect("1 to add" in w.run("plan -no-color"), "the other, empty state is in use")


@scenario("init -migrate-state")
def backend_removed(w: Workspace) -> None:
    moved(w)
    w.write("", "backend.tf")
    w.follow(w.diagnose("plan", "Backend initialization required", "will_recur").command("init -migrate-state"))
    expect(len(w.instances()) == 1, "the state is local again")


@scenario("init", "workspace list", "workspace new")
def selected_workspace_missing(w: Workspace) -> None:
    w.write(DATA + 'terraform {\nbackend "local" {}\n}')
    w.run("init")
    # If the backend has only one workspace, `init` selects that without an error.
    w.run("workspace new production")
    w.environment["TF_WORKSPACE"] = "staging"
    advice = w.diagnose("init -input=false", 'workspace "staging" does not exist', "will_recur")
    del w.environment["TF_WORKSPACE"]
    w.follow(advice.command("init"))
    expect("staging" not in w.follow(advice.command("workspace list")), "the list lacks it")
    w.follow(f"{advice.command('workspace new')} staging")
    w.environment["TF_WORKSPACE"] = "staging"
    w.run("init -input=false")


@scenario("workspace select", only="terraform")
def plan_of_other_workspace(w: Workspace) -> None:
    w.write(DATA)
    w.run("workspace new staging")
    w.run("plan -out=saved")
    w.run("workspace select default")
    advice = w.diagnose("apply saved", 'changes to the "staging" workspace', "will_recur")
    w.follow(f"{advice.command('workspace select')} staging")
    w.run("apply saved")


@scenario("workspace list", "workspace new")
def workspace_missing(w: Workspace) -> None:
    advice = w.diagnose("workspace select staging", "doesn't exist", "will_recur")
    expect("staging" not in w.follow(advice.command("workspace list")), "the list lacks it")
    w.follow(f"{advice.command('workspace new')} staging")
    w.run("workspace select staging")


@scenario("workspace select")
def workspace_exists(w: Workspace) -> None:
    w.run("workspace new staging")
    w.run("workspace select default")
    advice = w.diagnose("workspace new staging", "already exists", "will_recur")
    for name in ("staging", "fresh"):
        w.follow(f"{advice.command('workspace select')} {advice.quoted('-or-create')} {name}")
        expect(w.run("workspace show").strip() == name, f"{name} is selected")


@scenario("workspace select")
def workspace_active(w: Workspace) -> None:
    w.run("workspace new staging")
    advice = w.diagnose("workspace delete staging", "is your active workspace", "will_recur")
    w.follow(f"{advice.command('workspace select')} default")
    w.run("workspace delete staging")


@scenario("state list")
def address_not_in_state(w: Workspace) -> None:
    w.write('resource "terraform_data" "a" {\nfor_each = toset(["x"])\n}')
    w.apply()
    advice = w.diagnose("state rm terraform_data.b", "No matching objects found", "will_recur")
    address = w.follow(advice.command("state list")).strip()
    w.run(f"state rm '{address}'")
    expect(not w.instances(), "the listed address is accepted")

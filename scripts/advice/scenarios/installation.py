"""Providers' versions, addresses and checksums, and modules that are not installed."""

from workspace import SOURCE, Advice, Workspace, expect

from . import DATA, scenario, thing


def forget(w: Workspace, advice: Advice, address: str) -> None:
    """Follows `state rm`, and adds the address if the advice leaves that to the user."""
    before = w.objects()
    command = advice.command("state rm")
    w.follow(command if address in command else f"{command} {address}")
    expect(not w.instances() and w.objects() == before, "the entry is gone and the object is not")


def downgrade(w: Workspace) -> Advice:
    w.start(thing(), "2.0.0")
    w.apply()
    w.require("1.0.0")
    w.run("init -upgrade")
    return w.diagnose("plan", "managed by newer provider version", "will_recur")


@scenario("init -upgrade")
def newer_state_upgrade(w: Workspace) -> None:
    advice = downgrade(w)
    w.require("2.0.0")
    w.follow(advice.command("init -upgrade"))
    w.expect_no_changes()


@scenario("state rm")
def newer_state_go_back(w: Workspace) -> None:
    forget(w, downgrade(w), "faulty_thing.a")
    w.run(f"import faulty_thing.a {w.objects()[0]}")
    w.expect_no_changes()


@scenario("state rm")
def resource_type_dropped(w: Workspace) -> None:
    w.start(thing().replace("faulty_thing", "faulty_relic"))
    w.apply()
    w.require("3.0.0")
    w.write(thing())
    w.run("init -upgrade")
    forget(w, w.diagnose("plan", "no schema available", "will_recur"), "faulty_relic.a")
    w.run(f"import faulty_thing.a {w.objects()[0]}")
    w.expect_no_changes()


@scenario("state rm")
def provider_block_removed(w: Workspace) -> None:
    w.start('provider "faulty" {\nalias = "west"\n}\n' + thing(body="provider = faulty.west"))
    w.apply()
    w.write("")
    forget(w, w.diagnose("plan", "Provider configuration not present", "will_recur"), "faulty_thing.a")
    w.expect_no_changes()


@scenario("init")
def provider_not_installed(w: Workspace) -> None:
    w.require("1.0.0")
    w.write(thing())
    w.follow(w.diagnose("plan", "Inconsistent dependency lock file", "will_recur").command("init"))
    w.run("plan")


@scenario("init")
def module_not_installed(w: Workspace) -> None:
    (w.folder / "child").mkdir()
    w.write(DATA, "child/main.tf")
    w.write('module "child" {\nsource = "./child"\n}')
    w.follow(w.diagnose("plan", "Module not installed", "will_recur").command("init"))
    w.run("plan")


@scenario("init -upgrade")
def lock_conflicts_with_constraint(w: Workspace) -> None:
    w.start(thing())
    w.require("~> 2.0")
    advice = w.diagnose("init", "does not match configured version constraint", "will_recur")
    if w.program == "terraform":
        expect("~> 2.0" in w.follow(advice.command("providers")), "the new constraint is shown")
    w.follow(advice.command("init -upgrade"))
    expect("v2.0.0" in w.run("version"), "the newer release is in use")


@scenario("providers")
def constraints_conflict(w: Workspace) -> None:
    (w.folder / "child").mkdir()
    w.require("2.0.0")
    (w.folder / "providers.tf").rename(w.folder / "child/main.tf")
    w.require("1.0.0")
    w.write('module "child" {\nsource = "./child"\n}')
    advice = w.diagnose("init", "no available releases match", "will_recur")
    tree = w.follow(advice.command("providers"))
    expect("1.0.0" in tree and "2.0.0" in tree, "each module's constraint is shown")
    w.require(">= 1.0.0")
    w.follow(advice.command("init -upgrade") if w.program == "terraform" else "tofu init")


@scenario("version", "init -upgrade")
def argument_of_newer_release(w: Workspace) -> None:
    w.start(thing(body='colour = "red"'))
    advice = w.diagnose("plan", "Unsupported argument", "will_recur")
    expect(f"{SOURCE} v1.0.0" in w.follow(advice.command("version")), "the provider's version is listed")
    w.require("2.0.0")
    w.follow(advice.command("init -upgrade"))
    w.run("plan")


@scenario("providers lock")
def lock_from_another_platform(w: Workspace) -> None:
    w.require("1.0.0")
    w.write(thing())
    # This command ignores the CLI configuration, so it is told about the mirror.
    mirror = f"-fs-mirror='{w.tools.mirror}'"
    w.run(f"providers lock {mirror} -platform=plan9_arm")
    advice = w.diagnose("init", "checksums", "will_recur")
    here = w.run("version").split("\non ")[1].split()[0]
    w.follow(f"{advice.command('providers lock')} {mirror} -platform=plan9_arm -platform={here}")
    w.run("init")


@scenario("state replace-provider", "init")
def legacy_provider_address(w: Workspace) -> None:
    w.start(thing())
    w.apply()
    # This is the address that the state of Terraform 0.12 is read as having.
    legacy = "-/faulty"
    state = w.folder / "terraform.tfstate"
    state.write_text(state.read_text().replace(f'provider[\\"{SOURCE}\\"]', "provider.faulty"))
    advice = w.diagnose("init", "Invalid legacy provider address", "will_recur")
    w.follow(f"{advice.command('state replace-provider')} -- {legacy} {SOURCE}")
    w.follow(advice.command("init"))
    w.expect_no_changes()


def applied_with(w: Workspace, former: str) -> Advice:
    """Returns the advice for a state that names the provider by another address."""
    w.start(thing())
    w.apply()
    state = w.folder / "terraform.tfstate"
    state.write_text(state.read_text().replace(SOURCE, former))
    error = "Missing required provider" if w.program == "terraform" else "unavailable provider"
    return w.diagnose("plan", error, "will_recur")


@scenario("providers")
def state_needs_another_provider(w: Workspace) -> None:
    former = "example.test/former/faulty"
    tree = w.follow(applied_with(w, former).command("providers"))
    expect(former in tree.partition("required by state")[2], "the state is shown to ask for it")


@scenario("state replace-provider")
def state_needs_built_in_provider(w: Workspace) -> None:
    former = "terraform.io/builtin/faulty"
    w.follow(f"{applied_with(w, former).command('state replace-provider')} {former} {SOURCE}")
    w.expect_no_changes()

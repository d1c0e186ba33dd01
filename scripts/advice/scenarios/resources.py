"""What a provider's faults and failed provisioners leave behind, and the ways around them."""

from workspace import Advice, Workspace, expect

from . import APPLY, scenario, thing

INCONSISTENT = "Provider produced inconsistent result after apply"
FINAL_PLAN = "Provider produced inconsistent final plan"
KEYED = thing(body='for_each = toset(["eu west"])')


def failed_create(w: Workspace, fault: str, error: str, configuration: str = thing()) -> Advice:
    w.start(configuration)
    w.fault(fault)
    advice = w.diagnose(APPLY, error, "inspect_state")
    w.fault("")
    return advice


def failed_update(w: Workspace, fault: str, next_step: str) -> Advice:
    w.start(thing(body='size = "small"'))
    w.apply()
    w.write(thing(body='size = "large"'))
    w.fault(fault)
    advice = w.diagnose(APPLY, INCONSISTENT, next_step)
    w.fault("")
    return advice


def keep_tainted(w: Workspace, advice: Advice) -> None:
    expect(w.tainted() == [True], "the resource is tainted")
    expect("must be" in w.run("plan -no-color"), "the next apply would replace it")
    advice.omits("import")
    w.follow(advice.command("untaint"))
    w.expect_no_changes()


def adopt(w: Workspace, advice: Advice) -> None:
    expect(not w.instances(), "nothing is in the state")
    [identifier] = w.objects()
    advice.omits("untaint")
    w.follow(advice.command("import").replace(" ID", f" {identifier}"))
    w.expect_no_changes()


@scenario("untaint")
def inconsistent_create(w: Workspace) -> None:
    keep_tainted(w, failed_create(w, "inconsistent", INCONSISTENT))


@scenario("untaint")
def inconsistent_create_with_key(w: Workspace) -> None:
    keep_tainted(w, failed_create(w, "inconsistent", INCONSISTENT, KEYED))


@scenario("untaint")
def unknown_after_create(w: Workspace) -> None:
    keep_tainted(w, failed_create(w, "unknown", "invalid result object after apply"))


@scenario("import")
def absent_after_create(w: Workspace) -> None:
    adopt(w, failed_create(w, "absent", INCONSISTENT))


@scenario("import", "state list")
def plugin_dies_in_create(w: Workspace) -> None:
    # Core says "Plugin did not respond" or "Request cancelled", by which end it notices first.
    advice = failed_create(w, "dies", "(*GRPCProvider).ApplyResourceChange")
    expect("faulty_thing.a" not in w.follow(advice.command("state list")), "the list lacks the resource")
    # This error has no address, so the user supplies it.
    command = advice.command("import").removesuffix(" ID")
    address = "" if "faulty_thing.a" in command else "faulty_thing.a"
    w.follow(f"{command} {address} {w.objects()[0]}")
    w.expect_no_changes()


@scenario("state list")
def create_times_out_with_id(w: Workspace) -> None:
    advice = failed_create(w, "timeout with id", "timeout while waiting")
    expect("faulty_thing.a" in w.follow(advice.command("state list")), "the list has the resource")
    expect(w.tainted() == [True], "the resource is tainted")
    before = w.objects()
    w.apply()
    expect(len(w.objects()) == 1 and w.objects() != before, "the next apply replaces the object")


@scenario("state list", "import")
def create_times_out_without_id(w: Workspace) -> None:
    advice = failed_create(w, "timeout without id", "timeout while waiting")
    expect("faulty_thing.a" not in w.follow(advice.command("state list")), "the list lacks the resource")
    adopt(w, advice)


@scenario("import")
def already_exists(w: Workspace) -> None:
    w.start(thing())
    (w.remote / "objects/older").write_text('{"id": "older", "name": "a"}')
    w.fault("name taken")
    adopt(w, w.diagnose(APPLY, "already exists", "will_recur"))


@scenario()
def absent_after_update(w: Workspace) -> None:
    failed_update(w, "absent", "apply_again").omits("import")
    expect(w.instances()[0]["attributes"]["size"] == "small", "the prior state is kept")
    expect("already managed" in w.fail(f"import faulty_thing.a {w.objects()[0]}"), "an import is refused")
    w.apply()


@scenario()
def inconsistent_update(w: Workspace) -> None:
    advice = failed_update(w, "inconsistent", "will_recur")
    advice.omits("import")
    advice.omits("untaint")
    expect("not tainted" in w.fail("untaint faulty_thing.a"), "there is nothing to untaint")


@scenario()
def invalid_plan(w: Workspace) -> None:
    w.start(thing())
    w.fault("invalid plan")
    advice = w.diagnose(APPLY, "Provider produced invalid plan", "will_recur")
    advice.omits("import")
    advice.omits("untaint")
    expect(not w.instances() and not w.objects(), "there is nothing to inspect")
    w.fail("plan")


@scenario("state rm")
def read_fails_with_not_found(w: Workspace) -> None:
    w.start(KEYED)
    w.apply()
    (w.remote / "objects" / w.objects()[0]).unlink()
    w.fault("read fails")
    w.follow(w.diagnose("plan", "404 Not Found", "unknown").command("state rm"))
    w.apply()
    expect(len(w.objects()) == 1, "the object is made again")


@scenario("plan", "state rm")
def already_managed(w: Workspace) -> None:
    w.start(thing())
    w.apply()
    [identifier] = w.objects()
    advice = w.diagnose(f"import faulty_thing.a {identifier}", "Resource already managed", "will_recur")
    expect("No changes" in w.follow(advice.command("plan")), "there is nothing to import")
    command = advice.command("state rm")
    w.follow(command if "faulty_thing.a" in command else f"{command} faulty_thing.a")
    expect(w.objects() == [identifier], "the object is left in place")
    w.run(f"import faulty_thing.a {identifier}")


def provisioned(settings: str) -> str:
    return f'resource "terraform_data" "a" {{\nprovisioner "local-exec" {{\ncommand = "exit 3"\n{settings}\n}}\n}}'


@scenario()
def create_provisioner(w: Workspace) -> None:
    w.write(provisioned(""))
    advice = w.diagnose(APPLY, "local-exec provisioner error", "inspect_state")
    expect(w.tainted() == [True], "the resource is tainted")
    keep_tainted(w, advice)


@scenario()
def destroy_provisioner(w: Workspace) -> None:
    w.write(provisioned("when = destroy"))
    w.apply()
    w.diagnose("destroy -auto-approve", "local-exec provisioner error", "will_recur").omits("untaint")
    expect("not tainted" in w.fail("untaint terraform_data.a"), "there is nothing to untaint")
    w.write(provisioned("when = destroy\non_failure = continue"))
    w.run("destroy -auto-approve")


def chain(size: str, user: str = "") -> str:
    """Returns a resource of this size, and another that uses its etag."""
    return thing(body=f'size = "{size}"') + thing("user", f"size = faulty_thing.a.etag\n{user}")


@scenario("-target")
def upstream_value_changed(w: Workspace) -> None:
    w.start(thing(body='size = "1"'))
    w.apply()
    w.fault("stale etag")
    w.write(chain("2"))
    trace = w.shell(f"TF_LOG=trace {w.program} {APPLY} -no-color", succeeds=False)
    option = w.advice(trace, FINAL_PLAN, "apply_again").quoted("-target")
    w.apply()
    # The next change of the same kind gets through in two steps.
    w.write(chain("3") + thing("other", "size = faulty_thing.a.etag"))
    w.follow(f"{w.program} apply {option}=faulty_thing.a")
    w.apply()
    w.expect_no_changes()


@scenario("-replace=")
def action_changed(w: Workspace) -> None:
    w.start(chain("1"))
    w.apply()
    w.fault("late replacement")
    w.write(chain("2"))
    option = w.diagnose(APPLY, "changed the planned action", "apply_again").quoted("-replace=")
    expect("must be replaced" in w.run("plan -no-color"), "the new plan replaces the resource")
    # Another change upstream would bring the error back without the option.
    w.write(chain("3"))
    w.follow(f"{w.program} apply {option}")
    w.expect_no_changes()


@scenario("-parallelism=1")
def concurrent_map_writes(w: Workspace) -> None:
    w.start(thing(body="count = 3"))
    w.fault("map race")
    if w.program == "tofu":
        # OpenTofu 1.11 leaves a plugin's stack trace out of its output, but logs it.
        w.environment["TF_LOG"] = "error"
    option = w.diagnose(APPLY, "concurrent map writes", "inspect_state").quoted("-parallelism=1")
    w.follow(f"{w.program} apply {option}")
    expect(w.tainted() == [False] * 3, "all three are created")

"""Errors in the configuration, and the commands that gather what a report lacks."""

import json
import re

from workspace import SOURCE, Workspace, expect

from . import APPLY, DATA, scenario, thing


@scenario("graph -type=plan -draw-cycles")
def cycle(w: Workspace) -> None:
    w.write(
        'resource "terraform_data" "a" {\ninput = terraform_data.b.id\n}\n'
        'resource "terraform_data" "b" {\ninput = terraform_data.a.id\n}'
    )
    advice = w.diagnose("plan", "Cycle:", "will_recur")
    if w.program == "tofu":
        # OpenTofu draws no graph that has a cycle, so the advice must not promise one.
        refusal = w.follow("tofu graph -type=plan -draw-cycles", succeeds=False)
        expect("Cycle:" in refusal, "the graph fails with the same error")
        advice.omits("graph")
        return
    graph = w.follow(advice.command("graph -type=plan -draw-cycles"))
    expect(re.search(r'terraform_data\.a.*-> .*terraform_data\.b.*color = "red"', graph), "the ring is marked")


@scenario("console")
def missing_key(w: Workspace) -> None:
    w.write('locals {\nsizes = { Small = 1 }\n}\nresource "terraform_data" "a" {\ninput = local.sizes["small"]\n}')
    advice = w.diagnose("plan", "Invalid index", "will_recur")
    expect('"Small" = 1' in w.follow(advice.command("console"), "local.sizes\n"), "the keys are shown")


@scenario("console")
def function_fails_in_local(w: Workspace) -> None:
    w.write('locals {\ntext = "{broken"\nvalue = jsondecode(local.text)\n}')
    advice = w.diagnose("plan", "Error in function call", "will_recur")
    expect('"{broken"' in w.follow(advice.command("console"), "local.text\n"), "the argument is shown")


@scenario("validate")
def unlisted_configuration_error(w: Workspace) -> None:
    w.write('output "size" {\nvalue = var.size\n}')
    error = "Reference to undeclared input variable"
    output = w.fail("plan -no-color")
    # The general advice is for errors that the catalog lacks, so this one gets another headline.
    advice = w.advice(output.replace(error, "Some future error"), "Some future error", "will_recur")
    expect(error in w.follow(advice.command("validate"), succeeds=False), "it gives the same error")
    w.write(DATA)
    w.follow(advice.command("validate"))


@scenario("version")
def core_version_unsupported(w: Workspace) -> None:
    w.write('terraform {\nrequired_version = "< 0.12"\n}')
    advice = w.diagnose("plan", "Core version", "will_recur")
    expect(re.search(r" v1\.\d+", w.follow(advice.command("version"))), "the version is shown")


@scenario("apply")
def output_is_new(w: Workspace) -> None:
    w.write('output "old" {\nvalue = 1\n}')
    w.apply()
    w.write('output "new" {\nvalue = 2\n}')
    w.follow(w.diagnose("output new", "not found", "will_recur").command("apply"))
    expect(w.run("output new").strip() == "2", "the output is there")


def unknown_at_plan(w: Workspace, argument: str, error: str) -> None:
    w.write(DATA + f'resource "terraform_data" "b" {{\n{argument}\n}}')
    advice = w.diagnose("plan", error, "will_recur")
    w.follow(f"{advice.command('apply')} {advice.quoted('-target')}=terraform_data.a")
    w.follow(advice.command("apply"))
    expect(len(w.instances()) == 2, "both resources are created")


@scenario("-target", "apply")
def count_unknown(w: Workspace) -> None:
    unknown_at_plan(w, 'count = terraform_data.a.id == "x" ? 0 : 1', "Invalid count argument")


@scenario("-target", "apply")
def for_each_unknown(w: Workspace) -> None:
    unknown_at_plan(w, "for_each = toset([terraform_data.a.id])", "Invalid for_each argument")


def requested(w: Workspace, report: str, part: str) -> str:
    """Returns the command with this part that tftriage gives for what the report lacks."""
    diagnosis = w.analyze(report, "markdown")
    w.transcript.append(diagnosis)
    commands = [piece for piece in re.findall(r"`([^`\n]+)`", diagnosis) if part in piece]
    expect(commands, f"tftriage asks for `{part}`")
    return commands[0]


@scenario("version", "tar czf", "tee error.txt", "tee trace.log")
def missing_information(w: Workspace) -> None:
    w.start(thing(body='size = "1"'))
    w.apply()
    w.fault("stale etag")

    def break_again(size: int) -> None:
        w.write(thing(body=f'size = "{size}"') + thing(f"user{size}", "size = faulty_thing.a.etag"))

    break_again(2)
    report = w.fail(APPLY)
    # A headline alone does not show which program printed it, so the plan before it is kept.
    headline = report[: report.index("inconsistent final plan")] + "inconsistent final plan\n"
    version = w.follow(requested(w, headline, f"{w.program} version"))
    expect(f"{SOURCE} v1.0.0" in version, "the provider's version is listed")
    missing = json.loads(w.analyze(version + report))["missing"]
    expect(not {"terraform_version", "provider_version"} & set(missing), "no version is missing any more")

    w.follow(requested(w, version + report, "tar czf"))
    expect("main.tf" in w.shell("tar tzf configuration.tar.gz"), "the archive holds the configuration")

    break_again(3)
    w.follow(requested(w, version + report, f"TF_LOG=trace {w.program} apply"))
    diagnosis = json.loads(w.analyze((w.folder / "trace.log").read_text()))
    expect(diagnosis["findings"] and "trace" not in diagnosis["missing"], "the trace is accepted")

    break_again(4)
    w.follow(requested(w, headline, f"{w.program} apply -no-color 2>&1 | tee error.txt"))
    diagnosis = json.loads(w.analyze((w.folder / "error.txt").read_text()))
    expect(diagnosis["findings"] and "complete_error" not in diagnosis["missing"], "the error is complete")

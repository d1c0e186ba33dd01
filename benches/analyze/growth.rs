//! Reports of any size, for checking that time grows no faster than they do.

type Make = fn(usize) -> String;

pub const SHAPES: [(&str, Make); 8] = [
    ("0.11 dump with a set", dump),
    ("cty set", |size| values(size, "Set", |number| format!("cty.StringVal(\"name-{number}\")"))),
    ("cty set of objects", |size| values(size, "Set", object)),
    ("cty list of objects", |size| values(size, "List", object)),
    ("multi-line string", lines),
    ("many errors", |size| repeat(size, "\n", |number| error(number, "was null, but now cty.False"))),
    ("plan", plan),
    ("trace with many warnings", warnings),
];

fn repeat(size: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..size).map(item).collect::<Vec<_>>().join(separator)
}

fn error(instance: usize, problem: &str) -> String {
    format!(
        "Error: Provider produced inconsistent final plan\n\nWhen expanding the plan for acme_job.n{instance} to include \
         new values learned so far during apply, provider \"acme\" produced an invalid new value for .rules: {problem}.\n"
    )
}

fn object(number: usize) -> String {
    format!("cty.ObjectVal(map[string]cty.Value{{\"port\":cty.NumberIntVal({number}), \"open\":cty.True}})")
}

/// Every other element differs.
fn values(size: usize, collection: &str, element: fn(usize) -> String) -> String {
    let [planned, actual] =
        [0, size].map(|shift| repeat(size, ", ", |number| element(number + number % 2 * shift)));
    error(
        0,
        &format!(
            "was cty.{collection}Val([]cty.Value{{{planned}}}), but now cty.{collection}Val([]cty.Value{{{actual}}})"
        ),
    )
}

fn lines(size: usize) -> String {
    let [planned, actual] =
        [0, size].map(|shift| repeat(size, "\\n", |number| format!("echo {}", number + number % 2 * shift)));
    error(0, &format!("was cty.StringVal(\"{planned}\"), but now cty.StringVal(\"{actual}\")"))
}

fn dump(size: usize) -> String {
    let [one, two] = [0, size].map(|shift| {
        let attributes = repeat(size, ", ", |number| {
            let port = number + shift;
            format!("\"rule.{}.port\":*terraform.ResourceAttrDiff{{Old:\"\", New:\"{port}\", NewComputed:false, NewRemoved:false}}", 1_000_000 + port)
        });
        format!("*terraform.InstanceDiff{{Attributes:map[string]*terraform.ResourceAttrDiff{{{attributes}}}, Destroy:false}}")
    });
    format!(
        "* acme_job.a: diffs didn't match during apply.\n\n    Mismatch reason: attribute mismatch: rule.1000000.port\n    \
         Diff One (usually from plan): {one}\n    Diff Two (usually from apply): {two}\n"
    )
}

fn plan(size: usize) -> String {
    let changes = repeat(size, "\n", |number| format!("          ~ \"key{number}\" = \"a\" -> \"A\""));
    format!(
        "  # acme_job.a will be updated in-place\n  ~ resource \"acme_job\" \"a\" {{\n      ~ tags = {{\n{changes}\n        }}\n    }}\n"
    )
}

/// A tenth of the resources fail, each because of its own upstream.
fn warnings(size: usize) -> String {
    let change =
        |number| format!("was cty.StringVal(\"Name{number}\"), but now cty.StringVal(\"name{number}\")");
    let log = repeat(size, "\n", |number| {
        format!(
            "2026-03-02T10:00:00.000Z [TRACE] AttachDependenciesTransformer: acme_job.n{number} depends on [zeta_db.n{number}]\n\
             2026-03-02T10:00:00.000Z [WARN]  Provider \"zeta\" produced an unexpected new value for zeta_db.n{number}, but we are \
             tolerating it because it is using the legacy plugin SDK.\n      - .name: {}",
            change(number)
        )
    });
    format!("{log}\n\n{}", repeat(size / 10, "\n", |number| error(number, &change(number))))
}

//! Two values, parted by the first line break, in the places where cty values and Go dumps are read.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (one, two) = text.split_once('\n').unwrap_or((text, text));
    for report in [
        format!(
            "When applying changes to a_b.c, provider \"a\" produced an unexpected new value: .d: was cty.{one}, but now cty.{two}."
        ),
        format!(
            "* a_b.c: diffs didn't match during apply.\nMismatch reason: attribute mismatch: d\nDiff One (usually from plan): {one}\nDiff Two (usually from apply): {two}"
        ),
        format!("ReadDataDiff \"data.a_b.c\" had unequal configs (real, then shadow):\n\n{one}\n\n{two}"),
    ] {
        tftriage::analyze(report.as_bytes()).ok();
    }
});

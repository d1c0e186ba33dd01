//! The body of a resource's planned change, in the new and the old format.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &str| {
    for start in ["  # a_b.c will be updated in-place\n  ~ resource \"a_b\" \"c\" {\n", "  ~ a_b.c\n"] {
        tftriage::analyze(
            format!("Terraform will perform the following actions:\n\n{start}{body}").as_bytes(),
        )
        .ok();
    }
});

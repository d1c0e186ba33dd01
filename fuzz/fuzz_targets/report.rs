//! Any file, through unpacking, unwrapping, redaction and every parser.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    assert_eq!(tftriage::analyze(file).is_ok(), tftriage::redact(file).is_ok());
});

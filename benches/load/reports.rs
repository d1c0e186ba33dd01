//! Reports of 50 KB that differ as real ones do.

use crate::support::fakes::Fakes;
use crate::support::fixtures;

pub const BYTES: usize = 50_000;

/// Each is a piece of a real trace, with a password and an address of its own, and then a real error.
/// The errors are of 50 made-up families of providers, so that there are many groups.
pub fn varied(count: usize) -> Vec<String> {
    let traces: String = fixtures::traces().into_iter().map(|trace| trace.text).collect();
    let mut errors = fixtures::reports();
    errors.retain(|error| error.text.len() < BYTES / 2);
    let mut fakes = Fakes::new(1);
    let report = |number: usize| {
        let error = &errors[number % errors.len()];
        let provider = error.label["findings"][0]["provider"].as_str().unwrap_or("?");
        let error = error.text.replace(provider, &format!("{provider}{}", number / errors.len() % 50));
        let own = format!(
            "\npassword = \"{}\"\nowner = \"{}@example.com\"\n\n{error}",
            fakes.password(),
            fakes.of("abcdefgh", 9)
        );
        let start = traces.ceil_char_boundary(number * 7919 % (traces.len() - 2 * BYTES));
        let rest = traces[start..].split_once('\n').map_or("", |(_, rest)| rest);
        format!("{}{own}", &rest[..rest.floor_char_boundary(BYTES - own.len())])
    };
    (0..count).map(report).collect()
}

pub fn trace(bytes: usize) -> String {
    let traces: String = fixtures::traces().into_iter().map(|trace| trace.text).collect();
    traces.repeat(bytes.div_ceil(traces.len()))
}

//! Declares regular expressions.

/// Declares a static pattern that is compiled when it is first used. That is much of a paste's time, so a
/// counted repetition, as in `[^"]{1,300}`, should be of an ASCII class.
#[macro_export]
macro_rules! pattern {
    ($(#[$doc:meta])* $name:ident = $($part:literal),+ $(,)?) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("a valid pattern")
        });
    };
}

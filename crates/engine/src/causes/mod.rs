//! The causes, a file each: how it is recognised, what it means, whose it is, and the advice.
//!
//! The list of the files is in `model/cause.rs`. docs/architecture.md says how to add one.

pub(crate) mod rule;

pub use rule::Rule;

use crate::model::cause::{Cause, with_all_causes};

macro_rules! load_rules {
    ($($variant:ident in $file:ident,)+) => {
        $(mod $file;)+

        impl Cause {
            /// Returns all that is known about the cause.
            pub fn rule(self) -> &'static Rule {
                match self {
                    $(Self::$variant => &$file::RULE,)+
                }
            }
        }
    };
}
with_all_causes!(load_rules);

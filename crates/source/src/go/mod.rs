//! A provider's Go code, as packages of named declarations.
//!
//! Files are only split into their declarations, which is quick. A declaration is parsed when it is first needed.

mod declaration;
pub mod outline;
mod program;
mod syntax;
pub mod tokens;

pub use declaration::Declaration;
pub use outline::Kind;
pub use program::{Imported, Program};
pub use syntax::Syntax;

//! What the index knows of one type.

use strum::Display;

use crate::go::Declaration;
use crate::inspection::{Flag, Sdk};

/// The code of a resource, a data source or an ephemeral resource.
pub struct Resource<'p> {
    /// The type as an address has it, such as `data.acme_team`.
    pub resource_type: String,
    pub sdk: Sdk,
    /// The function or the method that gives the schema.
    pub schema: Declaration<'p>,
    /// The constructor, and the struct whose methods are the operations.
    pub origins: Vec<Declaration<'p>>,
    pub operations: Vec<(Role, Declaration<'p>)>,
    /// All attributes and blocks, each before those inside it.
    pub attributes: Vec<Attribute<'p>>,
}

/// The job that the SDK calls a function for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display)]
pub enum Role {
    Create,
    Read,
    Update,
    Delete,
    Import,
    /// `ModifyPlan` or `CustomizeDiff`.
    Plan,
    Validate,
    Upgrade,
}

/// An attribute or a block of a schema.
#[derive(Clone)]
pub struct Attribute<'p> {
    /// The names from the resource down to it, joined by dots.
    pub path: String,
    pub flags: Vec<Flag>,
    /// Its type as the code names it, such as `TypeList` or `SetAttribute`.
    pub type_name: String,
    pub declaration: Declaration<'p>,
    pub line: usize,
    /// The constant that holds its name, if the schema uses one.
    pub constant: Option<&'p str>,
    /// The provider's own functions that change its plan: modifiers, and those that suppress a diff.
    pub modifiers: Vec<Declaration<'p>>,
}

impl<'p> Resource<'p> {
    pub fn operation(&self, role: Role) -> Option<Declaration<'p>> {
        self.operations.iter().find(|(own, _)| *own == role).map(|&(_, function)| function)
    }

    /// Returns the file that a maintainer would open first.
    pub fn file(&self) -> &'p str {
        self.origins.first().unwrap_or(&self.schema).file()
    }

    /// Returns the type without `data.` or `ephemeral.`.
    pub fn type_name(&self) -> &str {
        self.resource_type.rsplit('.').next().unwrap_or_default()
    }

    pub fn attribute(&self, path: &str) -> Option<&Attribute<'p>> {
        self.attributes.iter().find(|attribute| attribute.path == path)
    }

    /// Returns the attributes that stand beside one in its block.
    pub fn siblings<'r>(&'r self, attribute: &'r Attribute<'p>) -> impl Iterator<Item = &'r Attribute<'p>> {
        self.attributes
            .iter()
            .filter(|other| other.parent() == attribute.parent() && other.path != attribute.path)
    }
}

impl Attribute<'_> {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Returns the path of the block that it stands in.
    pub fn parent(&self) -> Option<&str> {
        self.path.rsplit_once('.').map(|(parent, _)| parent)
    }

    pub fn is(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }
}

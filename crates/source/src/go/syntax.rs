//! The syntax tree of a declaration.

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

use super::declaration::Declaration;
use super::outline::Kind;

/// The size past which a declaration is generated data, whose tree would only take memory.
const MAX_PARSED_BYTES: usize = 2 << 20;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).expect("a grammar that fits the parser");
        parser
    });
}

/// Go code with its tree.
pub struct Parsed {
    code: String,
    tree: Tree,
}

impl Parsed {
    pub(super) fn declaration(kind: Kind, code: &str) -> Option<Self> {
        let keyword = match kind {
            Kind::Function => "",
            Kind::Type => "type ",
            // Unlike a variable, a constant may have neither a type nor a value.
            Kind::Value if !code.contains(char::is_whitespace) => "const ",
            Kind::Value => "var ",
        };
        if code.len() > MAX_PARSED_BYTES {
            return None;
        }
        Self::new(format!("{keyword}{code}\n"))
    }

    pub fn new(code: String) -> Option<Self> {
        let tree = PARSER.with_borrow_mut(|parser| parser.parse(&code, None))?;
        Some(Self { code, tree })
    }

    pub fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    pub(super) fn root<'p>(&'p self, owner: Declaration<'p>) -> Syntax<'p> {
        Syntax { node: self.tree.root_node(), code: &self.code, owner }
    }
}

/// A node of a declaration's tree. Its kinds and fields are those of `tree-sitter-go`.
#[derive(Clone, Copy)]
pub struct Syntax<'p> {
    node: Node<'p>,
    code: &'p str,
    pub owner: Declaration<'p>,
}

impl<'p> Syntax<'p> {
    fn at(self, node: Node<'p>) -> Self {
        Self { node, ..self }
    }

    pub fn kind(self) -> &'p str {
        self.node.kind()
    }

    pub fn text(self) -> &'p str {
        self.code.get(self.node.byte_range()).unwrap_or_default()
    }

    /// Returns its first line in the file.
    pub fn line(self) -> usize {
        self.owner.line() + self.node.start_position().row
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.at(node))
    }

    /// Returns the children of a field that may repeat.
    pub fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.children_by_field_name(name, &mut cursor).filter(Node::is_named);
        nodes.map(|node| self.at(node)).collect()
    }

    /// Returns its children, without punctuation and comments.
    pub fn children(self) -> std::vec::IntoIter<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.named_children(&mut cursor).filter(|node| !node.is_extra());
        nodes.map(|node| self.at(node)).collect::<Vec<_>>().into_iter()
    }

    /// Returns the members of the list in a field.
    pub fn list(self, field: &str) -> Vec<Self> {
        self.field(field).map(|list| list.children().collect()).unwrap_or_default()
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.at(node))
    }

    /// Returns itself and all nodes below it, in the order of the code.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().rev());
            Some(next)
        })
    }

    /// Returns the key and the value of a `keyed_element`.
    pub fn key_and_value(self) -> Option<(Self, Self)> {
        Some((self.field("key")?.children().next()?, self.field("value")?.children().next()?))
    }

    /// Returns what stands between a string's quotes. Escapes stay as they are.
    pub fn string_content(self) -> Option<&'p str> {
        let text = self.text();
        self.kind().ends_with("string_literal").then(|| text.get(1..text.len().saturating_sub(1)))?
    }

    /// Returns a type without its pointers, parentheses and type arguments.
    pub fn bare_type(self) -> Self {
        let inner = |ty: &Self| match ty.kind() {
            "pointer_type" | "parenthesized_type" | "generic_type" => ty.children().next(),
            _ => None,
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// Returns the declaration of the type that it names, if that is the provider's own.
    pub fn declared_type(self) -> Option<Declaration<'p>> {
        let name = self.bare_type().text();
        let declaration = match name.split_once('.') {
            Some((package, name)) => self.owner.imported(package, name),
            None => self.owner.sibling(name),
        };
        declaration.filter(|declaration| declaration.kind() == Kind::Type)
    }
}

//! Reduces the configuration in a report to what each argument refers to and calls.

use std::collections::{BTreeMap, BTreeSet};

use hcl_edit::expr::{Expression, FuncCall, Traversal, TraversalOperator};
use hcl_edit::structure::{Body, Structure};
use hcl_edit::visit::{self, Visit};

use crate::pattern;
use crate::redact::placeholder;

const MAX_BLOCK_BYTES: usize = 64 << 10;
const MAX_BLOCKS: usize = 5000;
/// The most operators in a line. The HCL parser and its tree recurse on them without a limit of their own.
const MAX_OPERATORS: usize = 300;
/// HCL allows these letters in a name, so they stand in for a placeholder's brackets while it is parsed.
const OPEN_IN_HCL: &str = "ʿ";
const CLOSE_IN_HCL: &str = "ʾ";

pattern!(
    BLOCK = r#"(?P<lead>[~!+=-] +|in )?(?-u:\b)(?:(?P<mode>resource|data) +"(?P<type>[a-z0-9_«»~-]{1,120})" +"(?P<name>[^"\n]*)"|variable +"(?P<variable>[A-Za-z0-9_-]+)"|locals) *\{"#
);

/// What an argument's expression uses.
#[derive(Debug, Clone, Default)]
pub struct Uses {
    /// Each reference as its dotted names, such as those of `aws_vpc.main.id`.
    pub references: BTreeSet<Vec<String>>,
    pub functions: BTreeSet<String>,
}

/// The resource, data and locals blocks of a report.
#[derive(Debug, Clone, Default)]
pub struct Configuration {
    /// The type of each block in order, also of those that do not parse.
    pub resource_types: Vec<String>,
    /// What is used, by block and top-level argument: `("aws_vpc.main", "tags")`, `("local", "name")`.
    arguments: BTreeMap<(String, String), Uses>,
}

/// A top-level block in a report's text.
pub struct Block<'t> {
    /// Its address, such as `data.aws_ami.main` or `var.region`. It is `local` for a block of locals.
    pub address: String,
    pub resource_type: Option<String>,
    /// The text from its start to the next block's.
    pub text: &'t str,
}

impl<'t> Block<'t> {
    pub fn all_in(text: &'t str) -> Vec<Self> {
        // Plans and the snippets of diagnostics look like configuration too.
        let heads: Vec<_> = BLOCK.captures_iter(text).filter(|head| head.name("lead").is_none()).collect();
        let ends = heads.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
        let mut blocks = Vec::new();
        for (head, end) in heads.iter().zip(ends) {
            let start = head.get_match().start();
            let lead = text[text.ceil_char_boundary(start.saturating_sub(200))..start].trim_end();
            let is_snippet = lead.ends_with("\":")
                || lead
                    .strip_suffix(':')
                    .is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()));
            if is_snippet {
                continue;
            }
            let resource_type = head.name("mode").map(|mode| {
                format!("{}{}", if mode.as_str() == "data" { "data." } else { "" }, &head["type"])
            });
            let address = match (&resource_type, head.name("variable")) {
                (Some(resource_type), _) => format!("{resource_type}.{}", &head["name"]),
                (None, Some(name)) => format!("var.{}", name.as_str()),
                (None, None) => "local".to_owned(),
            };
            let text = &text[start..text.floor_char_boundary(end.min(start + MAX_BLOCK_BYTES))];
            blocks.push(Self { address, resource_type, text });
        }
        blocks
    }

    /// Returns the text up to the brace that closes it. The prose after that would not parse.
    pub fn source(&self) -> Option<&'t str> {
        let mut depth = 0_usize;
        let (end, _) = self.text.match_indices(['{', '}']).find(|&(_, brace)| {
            depth = if brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
            depth == 0
        })?;
        Some(&self.text[..=end])
    }

    pub fn parse(&self) -> Option<Body> {
        let source = self.source()?;
        let is_tame = source
            .lines()
            .all(|line| line.bytes().filter(|byte| b"!-+*/%?&|<>".contains(byte)).count() <= MAX_OPERATORS);
        if !is_tame {
            return None;
        }
        let source =
            placeholder::without_variants(source).replace('«', OPEN_IN_HCL).replace('»', CLOSE_IN_HCL);
        hcl_edit::parser::parse_body(&source).ok()
    }
}

impl Configuration {
    pub fn read(&mut self, text: &str) {
        for block in Block::all_in(text).into_iter().filter(|block| !block.address.starts_with("var.")) {
            if self.resource_types.len() >= MAX_BLOCKS {
                return;
            }
            if let Some(body) = block.parse() {
                self.read_block(&block.address, &body);
            }
            self.resource_types.extend(block.resource_type);
        }
    }

    fn read_block(&mut self, owner: &str, body: &Body) {
        for structure in body.blocks().flat_map(|block| block.body.iter()) {
            let name = match structure {
                Structure::Attribute(attribute) => attribute.key.as_str(),
                Structure::Block(block) if block.ident.as_str() == "dynamic" => {
                    block.labels.first().map_or("", |label| label.as_str())
                }
                Structure::Block(block) => block.ident.as_str(),
            };
            self.arguments.entry((owner.to_owned(), name.to_owned())).or_default().visit_structure(structure);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.resource_types.extend(other.resource_types.iter().cloned());
        self.arguments.extend(other.arguments.iter().map(|(key, uses)| (key.clone(), uses.clone())));
    }

    /// Returns whether a block sets an argument.
    pub fn sets(&self, block: &str, argument: &str) -> bool {
        self.arguments.contains_key(&(block.to_owned(), argument.to_owned()))
    }

    /// Returns what an argument uses, with locals followed to what they use.
    pub fn uses(&self, block: &str, argument: &str) -> Uses {
        let mut all = Uses::default();
        let mut seen = BTreeSet::new();
        let mut pending = vec![(block.to_owned(), argument.to_owned())];
        while let Some(key) = pending.pop() {
            let Some(uses) = self.arguments.get(&key) else { continue };
            if !seen.insert(key) {
                continue;
            }
            all.functions.extend(uses.functions.iter().cloned());
            for reference in &uses.references {
                match reference.as_slice() {
                    [root, name, ..] if root == "local" => pending.push((root.clone(), name.clone())),
                    _ => drop(all.references.insert(reference.clone())),
                }
            }
        }
        all
    }
}

impl Visit for Uses {
    fn visit_traversal(&mut self, traversal: &Traversal) {
        if let Expression::Variable(root) = &traversal.expr {
            let names = traversal.operators.iter().filter_map(|operator| match operator.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                _ => None,
            });
            let as_redacted = |name: &str| name.replace(OPEN_IN_HCL, "«").replace(CLOSE_IN_HCL, "»");
            self.references.insert(std::iter::once(root.as_str()).chain(names).map(as_redacted).collect());
        }
        visit::visit_traversal(self, traversal);
    }

    fn visit_func_call(&mut self, call: &FuncCall) {
        self.functions.insert(call.name.name.as_str().to_owned());
        visit::visit_func_call(self, call);
    }
}

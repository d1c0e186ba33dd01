//! The ways in which Terraform's JSON marks a value as sensitive.

use crate::redact::detect::schema::Sensitive;

/// A field of values, and the field of the same shape that marks them.
const MARKED_BY: [(&str, &str); 3] =
    [("before", "before_sensitive"), ("after", "after_sensitive"), ("values", "sensitive_values")];

pub type Fields = [(Box<str>, Node)];
type Texts = Vec<Box<str>>;

pub enum Node {
    Text(Box<str>),
    True,
    Other,
    List(Vec<Node>),
    Object(Vec<(Box<str>, Node)>),
    /// An object whose marks have been applied, and that is no longer needed.
    Settled,
}

pub fn field<'n>(fields: &'n Fields, name: &str) -> Option<&'n Node> {
    fields.iter().find(|(key, _)| &**key == name).map(|(_, node)| node)
}

/// Whether a mark elsewhere decides about what stands under this key.
pub fn holds_values(key: &str) -> bool {
    matches!(key, "before" | "after" | "values" | "attributes" | "variables" | "value")
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn fields(&self) -> &Fields {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    fn get(&self, name: &str) -> Option<&Self> {
        field(self.fields(), name)
    }

    pub fn all_texts(&self, texts: &mut Texts) {
        texts.extend(self.text().map(Box::from));
        self.items().iter().for_each(|item| item.all_texts(texts));
        self.fields().iter().for_each(|(_, node)| node.all_texts(texts));
    }

    /// Collects the texts that are marked. `marks` is `true` where everything below is sensitive, and
    /// otherwise mirrors this node.
    fn marked_texts(&self, marks: &Self, texts: &mut Texts) {
        if matches!(marks, Self::True) {
            return self.all_texts(texts);
        }
        self.items().iter().zip(marks.items()).for_each(|(item, mark)| item.marked_texts(mark, texts));
        for (node, mark) in matching_fields(self.fields(), marks.fields()) {
            node.marked_texts(mark, texts);
        }
    }

    /// Collects the texts at a path. A step into a list stands for each of its items, which is the safe side.
    fn texts_at(&self, path: &[&str], texts: &mut Texts) {
        match (self, path) {
            (_, []) => self.all_texts(texts),
            (Self::List(items), _) => items.iter().for_each(|item| item.texts_at(path, texts)),
            (_, [step, rest @ ..]) => {
                if let Some(node) = self.get(step) {
                    node.texts_at(rest, texts);
                }
            }
        }
    }
}

/// Returns the pairs of nodes that stand under one key.
fn matching_fields<'n>(ones: &'n Fields, others: &'n Fields) -> Vec<(&'n Node, &'n Node)> {
    if others.is_empty() {
        return Vec::new();
    }
    let by_key: rustc_hash::FxHashMap<_, _> = others.iter().map(|(key, node)| (key, node)).collect();
    ones.iter().filter_map(|(key, node)| Some((node, *by_key.get(key)?))).collect()
}

/// Collects what an object's marks point at. Returns whether it is a resource, which nothing else marks.
pub fn apply<'t>(object: &Fields, type_name: impl Fn() -> Option<&'t str>, texts: &mut Texts) -> bool {
    let get = |name: &str| field(object, name);
    let mut is_resource =
        get("type").is_some() && matches!(get("mode").and_then(Node::text), Some("managed" | "data"));
    for (values, marks) in MARKED_BY {
        if let Some(marks) = get(marks) {
            if let Some(values) = get(values) {
                values.marked_texts(marks, texts);
            }
            is_resource = true;
        }
    }
    // A state file lists the paths of its sensitive attributes.
    if let (Some(attributes), Some(paths)) = (get("attributes"), get("sensitive_attributes")) {
        paths.items().iter().for_each(|path| attributes.texts_at(&steps(path), texts));
        is_resource = true;
    }
    // Older versions mark nothing that only the provider's schema declares.
    for values in ["attributes", "values", "before", "after"].into_iter().filter_map(get) {
        for path in type_name().and_then(Sensitive::for_type).into_iter().flat_map(Sensitive::paths) {
            values.texts_at(&path.split('.').collect::<Vec<_>>(), texts);
        }
    }
    // An output, or the declaration of a variable.
    if let Some(marks) = get("sensitive") {
        ["value", "default"].into_iter().filter_map(get).for_each(|value| value.marked_texts(marks, texts));
    }
    let declared = get("configuration").and_then(|node| node.get("root_module")?.get("variables"));
    if let (Some(variables), Some(declared)) = (get("variables"), declared) {
        for (variable, declaration) in matching_fields(variables.fields(), declared.fields()) {
            if let Some(marks) = declaration.get("sensitive") {
                variable.marked_texts(marks, texts);
            }
        }
    }
    is_resource
}

/// Returns the names and map keys of a path in `sensitive_attributes`, without its list indexes.
fn steps(path: &Node) -> Vec<&str> {
    let values = path.items().iter().filter_map(|step| step.get("value"));
    values.filter_map(|value| value.text().or_else(|| value.get("value")?.text())).collect()
}

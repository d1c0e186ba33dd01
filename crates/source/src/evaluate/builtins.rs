//! The functions of Go and of its standard library that names and schemas are built with.

use super::{Entry, Evaluator, Shape, Value};

impl<'p> Evaluator<'p> {
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Value<'p>]) -> Option<Value<'p>> {
        match (name, arguments) {
            ("string" | "any" | "sync.OnceValue", [value]) => Some(value.clone()),
            ("maps.Clone" | "slices.Clone", [value]) => Some(self.copy(value.clone())),
            ("len", [value]) => {
                self.length(value).and_then(|length| length.try_into().ok()).map(Value::Number)
            }
            ("append", [list, more @ ..]) => {
                let own = self.known_entries(list).unwrap_or_default().iter().cloned();
                let entries = own.chain(more.iter().cloned().map(Entry::element)).collect();
                Some(self.new_object(Shape::List, entries, None))
            }
            ("slices.Concat", lists) => {
                self.steps += lists.iter().map(|list| self.entries(list).len()).sum::<usize>();
                let lists = lists.iter().filter(|_| !self.is_exhausted());
                let entries = lists.filter_map(|list| self.known_entries(list)).flatten().cloned().collect();
                Some(self.new_object(Shape::List, entries, None))
            }
            ("slices.Contains", [list, wanted]) => {
                let tests =
                    self.known_entries(list)?.iter().map(|entry| self.are_equal(&entry.value, wanted));
                Some(Value::Bool(tests.collect::<Option<Vec<_>>>()?.contains(&true)))
            }
            ("delete", [map, key]) => {
                let key = key.as_key()?;
                self.object_mut(map)?.entries.retain(|entry| entry.key.as_ref() != Some(&key));
                Some(Value::Zero)
            }
            ("maps.Copy", [target, source]) => {
                for entry in self.known_entries(source)?.to_vec() {
                    self.set(target, entry);
                }
                Some(Value::Zero)
            }
            ("fmt.Sprintf", [format, values @ ..]) => sprintf(format.as_text()?, values),
            ("strings.Join", [list, separator]) => {
                let texts = self.known_entries(list)?.iter().take(100).map(|entry| entry.value.as_text());
                Some(Value::text(&texts.collect::<Option<Vec<_>>>()?.join(separator.as_text()?)))
            }
            _ => text_function(name, &arguments.iter().map(Value::as_text).collect::<Option<Vec<_>>>()?),
        }
    }

    /// Returns the elements of a list or a map, unless that comes from another module.
    pub(super) fn known_entries(&self, value: &Value<'p>) -> Option<&[Entry<'p>]> {
        if matches!(value, Value::Zero) {
            return Some(&[]);
        }
        let object = self.object(value)?;
        (!matches!(object.shape, Shape::Call(_))).then_some(&object.entries)
    }

    fn length(&self, value: &Value<'p>) -> Option<usize> {
        value.as_text().map(str::len).or_else(|| self.known_entries(value).map(<[_]>::len))
    }
}

fn text_function<'p>(name: &str, texts: &[&str]) -> Option<Value<'p>> {
    Some(match (name, texts) {
        ("strings.ToLower", [text]) => Value::text(&text.to_lowercase()),
        ("strings.ReplaceAll", [text, old, new]) => Value::text(&text.replace(old, new)),
        ("strings.TrimPrefix", [text, prefix]) => Value::text(text.strip_prefix(prefix).unwrap_or(text)),
        ("strings.TrimSuffix", [text, suffix]) => Value::text(text.strip_suffix(suffix).unwrap_or(text)),
        ("strings.HasPrefix", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        _ => return None,
    })
}

fn sprintf<'p>(format: &str, values: &[Value<'p>]) -> Option<Value<'p>> {
    let mut pieces = format.split('%');
    let mut text = pieces.next()?.to_owned();
    for (piece, value) in pieces.zip(values) {
        match value {
            Value::Number(number) => text += &number.to_string(),
            _ => text += value.as_text()?,
        }
        text += piece.strip_prefix(['s', 'v', 'd'])?;
    }
    Some(Value::text(&text))
}

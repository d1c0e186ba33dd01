//! The API's description as a page.

use std::sync::Arc;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;
use serde_json::Value;

use super::markup;
use crate::web::App;
use crate::web::caller::Visitor;

#[derive(Template, WebTemplate)]
#[template(path = "api_docs.html")]
pub struct ApiDocs {
    visitor: Visitor,
    description: Arc<Value>,
}

/// A parameter, a body, an answer or a field.
struct Item<'d> {
    name: String,
    /// The name of a schema, if the shape has one.
    schema: Option<&'d str>,
    shape: String,
    note: &'d str,
}

struct Section<'d> {
    id: &'d str,
    heading: String,
    note: String,
    items: Vec<Item<'d>>,
}

impl ApiDocs {
    fn operations(&self) -> Vec<Section<'_>> {
        let operations = entries(&self.description["paths"])
            .flat_map(|(path, item)| entries(item).map(move |(method, operation)| (path, method, operation)));
        let sections = operations.map(|(path, method, operation)| {
            let parameters = list(&operation["parameters"])
                .iter()
                .map(|parameter| item(text(&parameter["name"]).to_owned(), &parameter["schema"], parameter));
            let bodies = entries(&operation["requestBody"]["content"])
                .map(|(media_type, body)| item(format!("body, {media_type}"), &body["schema"], body));
            let answers = entries(&operation["responses"]).filter(|(status, _)| *status != "default").map(
                |(status, answer)| {
                    item(
                        format!("answer {status}"),
                        entries(&answer["content"]).next().map_or(&Value::Null, |(_, body)| &body["schema"]),
                        answer,
                    )
                },
            );
            Section {
                id: text(&operation["operationId"]),
                heading: format!("{} {path}", method.to_uppercase()),
                note: format!(
                    "{}. Access: {}. {}",
                    text(&operation["summary"]),
                    text(&operation["tags"][0]),
                    text(&operation["description"])
                ),
                items: parameters.chain(bodies).chain(answers).collect(),
            }
        });
        sections.collect()
    }

    fn schemas(&self) -> Vec<Section<'_>> {
        let sections = entries(&self.description["components"]["schemas"]).map(|(name, schema)| {
            let pieces = || std::iter::once(schema).chain(list(&schema["allOf"]));
            let included = pieces()
                .filter(|piece| piece["$ref"].is_string())
                .map(|piece| item("all of".to_owned(), piece, piece));
            let fields = pieces()
                .flat_map(|piece| entries(&piece["properties"]))
                .map(|(name, field)| item(name.clone(), field, field));
            let items: Vec<_> = included.chain(fields).collect();
            let own_shape = if items.is_empty() { shape(schema) } else { String::new() };
            Section {
                id: name,
                heading: name.clone(),
                note: format!("{} {own_shape}", text(&schema["description"])),
                items,
            }
        });
        sections.collect()
    }
}

fn item<'d>(name: String, schema: &'d Value, described: &'d Value) -> Item<'d> {
    Item { name, schema: named(schema), shape: shape(schema), note: text(&described["description"]) }
}

fn named(schema: &Value) -> Option<&str> {
    let own = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
    own.or_else(|| schema.get("items").into_iter().chain(list(&schema["oneOf"])).find_map(named))
}

fn shape(schema: &Value) -> String {
    let choices: Vec<_> = match schema {
        _ if schema["$ref"].is_string() => vec![named(schema).unwrap_or_default().to_owned()],
        _ if schema["items"].is_object() => vec![format!("list of {}", shape(&schema["items"]))],
        _ if schema["oneOf"].is_array() => list(&schema["oneOf"]).iter().map(shape).collect(),
        _ if schema["enum"].is_array() => list(&schema["enum"]).iter().map(Value::to_string).collect(),
        _ => list(&schema["type"])
            .iter()
            .chain([&schema["type"]])
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
    };
    choices.join(" or ")
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn list(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}

pub async fn show(State(app): State<App>, visitor: Visitor) -> ApiDocs {
    ApiDocs { visitor, description: app.description }
}

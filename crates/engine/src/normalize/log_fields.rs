//! The fields that the plugin SDK appends to each log record.
//!
//! They make up nearly half of a trace, and hold nothing of the reporter's and nothing for the diagnosis.

/// Returns a record's message without the SDK's fields at its end.
pub fn without_sdk_fields(mut message: &str) -> &str {
    while let Some(space) = memchr::memrchr(b' ', message.as_bytes())
        && is_sdk_field(&message[space + 1..])
    {
        message = &message[..space];
    }
    message
}

fn is_sdk_field(field: &str) -> bool {
    // With other values, the first three name a private build's home folder or a private registry.
    const STARTS: [&str; 12] = [
        "@caller=github.com/hashicorp/",
        "tf_provider_addr=registry.terraform.io/",
        "tf_provider_addr=registry.opentofu.org/",
        "@module=",
        "timestamp=",
        "tf_req_id=",
        "tf_rpc=",
        "tf_mux_provider=",
        "tf_resource_type=",
        "tf_data_source_type=",
        "tf_list_resource_type=",
        "tf_proto_version=",
    ];
    // Another `=` would mean that more is joined to the value, as in a URL's query.
    let value = STARTS.iter().find_map(|start| field.strip_prefix(start));
    value
        .is_some_and(|value| memchr::memchr2(b'=', b'\\', value.as_bytes()).is_none() && !closes_quote(value))
}

/// Whether the value ends a string that began before it, and so is part of another field.
fn closes_quote(value: &str) -> bool {
    value.ends_with('"') && !value.starts_with('"')
}

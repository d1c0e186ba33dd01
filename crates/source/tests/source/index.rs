use tftriage_source::{Source, SourceError};

use crate::support::Provider;

/// Each type as its name, its SDK and its attributes' flags.
fn index(provider: &Provider) -> Vec<String> {
    let mut lines = Vec::new();
    let source = Source::open(provider.path(), None).unwrap();
    let listed = source.for_each_type::<SourceError>(|resource| {
        let attributes =
            resource.attributes.iter().map(|attribute| format!(" {}{:?}", attribute.path, attribute.flags));
        lines.push(format!(
            "{} {:?}:{}",
            resource.resource_type,
            resource.sdk,
            attributes.collect::<String>()
        ));
        Ok(())
    });
    listed.unwrap();
    lines.sort();
    lines
}

#[test]
fn both_sdks_are_read_behind_a_mux_and_data_sources_and_old_schemas_stay_apart() {
    assert_eq!(
        index(&Provider::halyard()),
        [
            "data.halyard_check Sdkv2: name[Required] region[Computed]",
            "halyard_api_key Framework: value[Computed, Sensitive] scope[Optional] scope.team[Required]",
            "halyard_check Sdkv2: name[Required] region[Optional, ForceNew] alert[Optional] alert.channel[Optional, Default]",
            "halyard_silence Sdkv2: until[Required]",
        ]
    );
}

#[test]
fn the_first_sdk_is_read_like_the_second() {
    let provider = Provider::halyard();
    for file in ["halyard/provider.go", "halyard/resource_check.go"] {
        provider.replace(file, "terraform-plugin-sdk/v2/helper", "terraform/helper");
    }
    assert_eq!(index(&provider), index(&Provider::halyard()));
}

#[test]
fn files_with_windows_line_ends_and_a_byte_order_mark_give_the_same_index() {
    let provider = Provider::halyard();
    for file in ["go.mod", "halyard/provider.go", "halyard/resource_check.go", "halyard/key_resource.go"] {
        provider.write(file, format!("\u{feff}{}", provider.read(file).replace('\n', "\r\n")));
    }
    assert_eq!(index(&provider), index(&Provider::halyard()));
}

#[test]
fn a_vendored_provider_is_left_out() {
    let provider = Provider::quarry();
    provider.write("vendor/example.com/halyard/provider.go", Provider::halyard().read("halyard/provider.go"));
    let summary = Source::open(provider.path(), None).unwrap().summary(None).unwrap();
    assert_eq!((summary.provider.as_str(), summary.type_names), ("quarry", vec!["quarry_team".to_owned()]));
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tftriage_source::{Source, SourceError};

use crate::support::{
    CHECK, MODEL, Provider, REGION_CHANGES, about_halyard, inspect, null_became_empty, with_report,
};

#[test]
fn a_source_that_cannot_be_used_says_why() {
    let error =
        |provider: &Provider, revision| inspect(provider.path(), revision, &null_became_empty()).unwrap_err();
    let quarry = Provider::quarry();
    assert!(matches!(Source::open(&quarry.path().join("go.mod"), None), Err(SourceError::NotAFolder)));
    assert!(matches!(error(&Provider::empty(), None), SourceError::NotAProvider));
    assert!(
        matches!(error(&Provider::halyard(), None), SourceError::OtherProvider { found } if found == "halyard")
    );
    assert!(matches!(error(&quarry, Some("v1")), SourceError::NotARepository));

    quarry.release("v2.23.2");
    for revision in ["v9.9.9", "--output=x"] {
        assert!(matches!(error(&quarry, Some(revision)), SourceError::UnknownRevision(_)));
    }
    let (_folder, partial) = quarry.clone_with(&["--bare", "--filter=blob:none"]);
    assert!(matches!(inspect(&partial, None, &null_became_empty()), Err(SourceError::PartialClone)));
}

#[test]
fn what_is_there_of_a_source_still_serves() {
    let provider = Provider::quarry();
    provider.replace(MODEL, "Team{ID:", "Team{{ID:: ");
    provider.commit("Start");
    provider.release("v2.0.0");
    let (_folder, shallow) = provider.clone_with(&["--depth=1"]);

    let inspection = inspect(&shallow, None, &null_became_empty()).unwrap();
    assert_eq!(inspection.suspects[0].function, "teamModel.fromAPI");
    for words in ["no tag for version 2.23.2", "shallow", "do not parse"] {
        assert!(inspection.notices.concat().contains(words), "{words}: {:?}", inspection.notices);
    }
}

#[test]
fn code_that_refers_to_itself_or_nests_deeply_is_read_as_far_as_it_goes() {
    let provider = Provider::halyard();
    let deep = format!("{}true{}", "(".repeat(20_000), ")".repeat(20_000));
    provider.replace(CHECK, "Default: \"mail\"", &format!("Elem: resourceCheck(), Computed: {deep}"));
    assert_eq!(provider.inspect(&about_halyard(REGION_CHANGES)).resources[0].attributes[0].path, "region");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_suspect_in_damaged_code_is_a_line_of_it(edits in prop::collection::vec((0..1700usize, 0..30usize, "[{}()`\"'/*\n,:.é\\\\]{0,4}"), 1..6)) {
        let provider = Provider::halyard();
        let mut code = provider.read(CHECK).into_bytes();
        for (start, length, text) in edits {
            code.splice(start..start + length, text.bytes());
        }
        provider.write(CHECK, &code);
        let source = Source::open(provider.path(), None).unwrap();
        let (inspection, _) = with_report(&about_halyard(REGION_CHANGES), |report| source.inspect_and_reproduce(report)).unwrap();
        for suspect in inspection.suspects.iter().filter(|suspect| suspect.file == CHECK) {
            prop_assert!((1..=code.split(|&byte| byte == b'\n').count()).contains(&suspect.line));
        }
    }
}

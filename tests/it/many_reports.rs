//! A search among many reports reads them a span of time after another. No match may fall between two.

use crate::support::{ADMIN, Server, items, string};

/// Report N has the title N. They come in bursts, and the words are common, rare, old or recent.
const FILL: &str = "
    WITH numbered AS (
        SELECT n, first_position('2024-01-01'::timestamptz + n / 700 * interval '9 days') + n AS position
        FROM generate_series(1, 45000) AS n
    ), reports AS (
        INSERT INTO reports (id, position, status, title, receipt_hash)
        SELECT gen_random_uuid(), position, 'queued', n, '' FROM numbered
    ), listings AS (
        INSERT INTO listings (position, rank, provider) SELECT position, rank, 'acme' || n % 2
        FROM numbered, generate_series(0, 1) AS rank
    )
    INSERT INTO report_words SELECT position, array_to_tsvector(array_remove(ARRAY['acme' || n % 2,
        CASE WHEN n % 131 = 0 THEN 'common' END, CASE WHEN n % 4999 = 1 THEN 'rare' END,
        CASE WHEN n <= 70 THEN 'old' END, CASE WHEN n > 44930 THEN 'recent' END], NULL)), ''
    FROM numbered";

fn titles(server: &Server, query: &str) -> Vec<u32> {
    let (mut titles, mut cursor) = (Vec::new(), String::new());
    loop {
        let page =
            server.get_as(ADMIN, &format!("/api/v1/reports?{query}&cursor={cursor}")).expect(200).json();
        titles
            .extend(items(&page["items"]).iter().map(|item| string(&item["title"]).parse::<u32>().unwrap()));
        let Some(next) = page["next"].as_str() else { return titles };
        assert_eq!(items(&page["items"]).len(), 50, "{query}");
        cursor = next.to_owned();
    }
}

#[test]
fn pages_and_facets_miss_no_match() {
    let server = Server::start();
    server.sql(FILL);
    server.sql("ANALYZE");
    let searches = [
        ("common", (|n| n % 131 == 0) as fn(&u32) -> bool),
        ("rare", |n| n % 4999 == 1),
        ("old", |n| *n <= 70),
        ("recent", |n| *n > 44930),
        ("unheard", |_| false),
        ("common+provider:acme1", |n| n % 262 == 131),
        ("common+-old+-provider:acme1", |n| n % 262 == 0),
        ("old+-rare+provider:acme1", |n| (2..=70).contains(n) && n % 2 == 1),
    ];
    for (search, matches) in searches {
        let mut expected: Vec<_> = (1..=45_000).filter(matches).collect();
        assert_eq!(titles(&server, &format!("q={search}&sort=oldest")), expected, "{search}");
        expected.reverse();
        assert_eq!(titles(&server, &format!("q={search}")), expected, "{search}");

        let facets = server.get_as(ADMIN, &format!("/api/v1/facets/reports?q={search}")).json();
        let counted = facets["counted"].as_u64().unwrap() as usize;
        assert!((expected.len().min(50)..=expected.len()).contains(&counted), "{search}: {counted}");
        assert_eq!(facets["is_partial"], counted < expected.len(), "{search}");
        let page = server.get_as(ADMIN, &format!("/reports?q={search}")).expect(200);
        assert_eq!(page.body.contains("cursor="), expected.len() > 50, "{search}");
    }
    for cursor in [i64::MIN, i64::MAX] {
        let found = ["latest", "oldest"].map(|sort| {
            let path = format!("/api/v1/reports?q=rare&sort={sort}&cursor={cursor}_0");
            items(&server.get_as(ADMIN, &path).expect(200).json()["items"]).len()
        });
        assert_eq!(found, if cursor < 0 { [0, 10] } else { [10, 0] });
    }
}

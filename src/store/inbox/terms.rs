//! The index of similar issues: for each term of a repository, the issues that have it.

use sha2::{Digest, Sha256};
use tftriage_engine::issues::Terms;
use tftriage_engine::issues::similar::{MAX_POSTINGS, Place, Posting};

use crate::domain::ReportId;
use crate::domain::threads::RepositoryName;
use crate::store::{Database, Transaction};

fn hashes(repository: &RepositoryName, terms: &Terms) -> Vec<i64> {
    let hash = |key: String| {
        let digest = Sha256::digest(format!("{repository} {key}"));
        i64::from_be_bytes(std::array::from_fn(|index| digest[index]))
    };
    terms.0.iter().map(|own| hash(own.term.key())).collect()
}

/// Replaces an issue's terms. The transaction must have locked the issue.
pub(super) async fn replace(
    transaction: &mut Transaction,
    report: ReportId,
    repository: &RepositoryName,
    terms: &Terms,
) -> sqlx::Result<()> {
    sqlx::query!(
        "DELETE FROM issue_terms
         WHERE term = ANY((SELECT terms FROM issues WHERE report_id = $1)::bigint[])
             AND number = (SELECT number FROM issues WHERE report_id = $1)",
        report.0,
    )
    .execute(&mut **transaction)
    .await?;
    sqlx::query!(
        "WITH issue AS (UPDATE issues SET terms = $2 WHERE report_id = $1 RETURNING number, position)
         INSERT INTO issue_terms
         SELECT term, number, extract(epoch FROM time_of(position)), weight
         FROM issue, unnest($2::bigint[], $3::real[]) AS new (term, weight)
         ON CONFLICT DO NOTHING",
        report.0,
        &hashes(repository, terms),
        &terms.0.iter().map(|own| own.weight).collect::<Vec<_>>(),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    /// Returns for each term the newest issues before a number that have it, in the order of their numbers.
    pub async fn postings(
        &self,
        repository: &RepositoryName,
        terms: &Terms,
        before: i64,
    ) -> sqlx::Result<Vec<Vec<Posting>>> {
        let rows = sqlx::query!(
            r#"SELECT coalesce(numbers, '{}') AS "numbers!", coalesce(times, '{}') AS "times!", coalesce(weights, '{}') AS "weights!"
               FROM unnest($1::bigint[]) WITH ORDINALITY AS listed (wanted, place), LATERAL (
                   SELECT array_agg(number) AS numbers, array_agg(opened_at) AS times, array_agg(weight) AS weights
                   FROM (SELECT * FROM issue_terms WHERE term = wanted AND number < $2 ORDER BY number DESC LIMIT $3) AS newest
               ) AS list ORDER BY place"#,
            &hashes(repository, terms),
            before,
            MAX_POSTINGS as i64,
        );
        let lists = rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            let places =
                row.numbers.into_iter().zip(row.times).map(|(number, opened_at)| Place { number, opened_at });
            let mut list: Vec<_> =
                places.zip(row.weights).map(|(place, weight)| Posting { place, weight }).collect();
            list.sort_by_key(|posting| posting.place.number);
            list
        });
        Ok(lists.collect())
    }
}

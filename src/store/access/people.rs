//! The people who have access: those with a session or an unused sign-in link, by their names.

use sqlx::types::Json;

use crate::domain::access::Person;
use crate::store::{Database, Transaction};

/// Ends every credential with this name, and bars its GitHub account. Returns whether there was any.
pub async fn revoke(transaction: &mut Transaction, name: &str) -> sqlx::Result<bool> {
    sqlx::query_scalar!(
        r#"WITH revoked AS (DELETE FROM credentials WHERE name = $1 RETURNING github_id),
           barred AS (
               INSERT INTO barred_people SELECT github_id, $1 FROM revoked WHERE github_id IS NOT NULL ON CONFLICT DO NOTHING
           )
           SELECT EXISTS (SELECT FROM revoked) AS "exists!""#,
        name,
    )
    .fetch_one(&mut **transaction)
    .await
}

/// Lets someone sign in with GitHub again. Returns whether they were barred.
pub async fn readmit(transaction: &mut Transaction, name: &str) -> sqlx::Result<bool> {
    let deleted =
        sqlx::query!("DELETE FROM barred_people WHERE name = $1", name).execute(&mut **transaction).await?;
    Ok(deleted.rows_affected() > 0)
}

impl Database {
    /// Lists the people who have a session or an unused link, or are barred.
    pub async fn people(&self) -> sqlx::Result<Vec<Person>> {
        let people = sqlx::query_scalar!(
            r#"SELECT to_jsonb(person) AS "person!: Json<Person>" FROM (
                   SELECT name,
                       CASE WHEN bool_or(role = 'admin') THEN 'admin' ELSE min(role) END AS role,
                       count(*) FILTER (WHERE purpose = 'session') AS session_count,
                       count(*) FILTER (WHERE purpose = 'sign_in_link') AS link_count,
                       bool_or(purpose = 'api_token') AS has_token,
                       max(created_at) FILTER (WHERE purpose = 'session') AS signed_in_at,
                       bool_or(purpose = 'bar') AS is_barred
                   FROM (
                       SELECT name, role, purpose, created_at FROM credentials WHERE (expires_at > now()) IS NOT FALSE
                       UNION ALL SELECT name, NULL, 'bar', NULL FROM barred_people
                   ) AS held
                   GROUP BY name HAVING bool_or(purpose <> 'api_token')
               ) AS person ORDER BY name"#
        );
        Ok(people.fetch_all(&self.pool).await?.into_iter().map(|person| person.0).collect())
    }

    /// Returns whether an admin has revoked the access of this GitHub account.
    pub async fn is_barred(&self, github_id: i64) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM barred_people WHERE github_id = $1) AS "exists!""#,
            github_id
        )
        .fetch_one(&self.pool)
        .await
    }
}

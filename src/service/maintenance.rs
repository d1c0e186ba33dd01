//! Keeps what the lists are built from up to date between requests.

use super::Service;

const SUMMARIES_AT_A_TIME: i64 = 100;

impl Service {
    /// Refreshes some of the groups' outdated figures, and merges new words into the search index.
    pub async fn refresh_indexes(&self) {
        if let Err(error) = self.database.refresh_some_summaries(Some(SUMMARIES_AT_A_TIME)).await {
            tracing::error!("the groups' figures could not be refreshed: {error}");
        }
        if let Err(error) = self.database.merge_new_words().await {
            tracing::error!("the index of words could not be tidied: {error}");
        }
    }
}

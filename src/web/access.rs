//! What the API and the pages both do with one report, and who may.

use axum::extract::Request;

use super::submission::Received;
use super::{App, Problem};
use crate::domain::ReportId;
use crate::domain::access::{Caller, Maintainer};
use crate::domain::reports::Audience;
use crate::service::ReportView;
use crate::service::access::admin::Admin;

impl App {
    pub fn admin<'a>(&'a self, admin: &'a Maintainer) -> Admin<'a> {
        Admin { database: &self.service.database, name: &admin.name }
    }

    pub async fn view(&self, id: ReportId, caller: &Caller) -> Result<ReportView, Problem> {
        self.service.view(id, caller).await?.ok_or_else(Problem::not_found)
    }

    pub async fn add_to(&self, id: ReportId, caller: &Caller, request: Request) -> Result<(), Problem> {
        self.require(id, caller, |audience| audience == Audience::Author).await?;
        let mut received = Received::default();
        received.read(self, caller, request).await?;
        self.service.add_to(id, received.submission).await?.then_some(()).ok_or_else(Problem::not_found)
    }

    pub async fn delete(&self, id: ReportId, caller: &Caller) -> Result<(), Problem> {
        self.require(id, caller, Audience::may_delete).await?;
        Ok(self.service.delete(id, caller.name()).await?)
    }

    async fn require(
        &self,
        id: ReportId,
        caller: &Caller,
        is_allowed: fn(Audience) -> bool,
    ) -> Result<(), Problem> {
        let detail = "This needs the report's receipt. Use the receipt link, or send its last segment as `Authorization: Bearer KEY`.";
        is_allowed(self.view(id, caller).await?.audience)
            .then_some(())
            .ok_or_else(|| Problem::unauthorized(detail))
    }
}

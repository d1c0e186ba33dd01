//! The pages. All of them work without JavaScript.

mod alerts;
mod api_docs;
mod bot;
mod brief;
mod causes;
mod charts;
mod fields;
mod fixed_messages;
mod form;
mod group;
mod group_form;
mod group_move;
mod inbox;
mod issue_text;
mod lists;
mod markup;
pub mod message;
mod overview;
mod paging;
mod people;
mod report;
mod settings;
mod sign_in;
mod text;

use super::Routes;
use super::routes::Access::{Admin, Anyone, Link, Maintainer, Receipt};

/// Adds the pages' routes.
pub fn add(routes: Routes) -> Routes {
    routes
        .get(Anyone, "/", form::show)
        .post(Anyone, "/", form::submit)
        .get(Link, "/reports/{id}", report::show)
        .get(Link, "/reports/{id}/parts/{part}", text::show)
        .get(Receipt, "/reports/{id}/receipt/{key}", report::receipt)
        .post(Receipt, "/reports/{id}/receipt/{key}", report::add)
        .get(Receipt, "/reports/{id}/receipt/{key}/parts/{part}", text::show_to_author)
        .post(Receipt, "/reports/{id}/receipt/{key}/delete", report::delete)
        .post(Maintainer, "/reports/{id}/retry", report::retry)
        .post(Maintainer, "/reports/{id}/delete", report::delete_as_maintainer)
        .get(Anyone, "/causes", causes::index)
        .get(Anyone, "/causes/{cause}", causes::show)
        .get(Anyone, "/messages", fixed_messages::index)
        .get(Anyone, "/messages/{message}", fixed_messages::show)
        .get(Anyone, "/api/v1/docs", api_docs::show)
        .get(Anyone, "/sign-in", sign_in::show)
        .get(Anyone, "/sign-in/github", sign_in::start)
        .get(Anyone, "/sign-in/github/callback", sign_in::finish)
        .get(Anyone, "/sign-in/{token}", sign_in::confirm_link)
        .post(Anyone, "/sign-in/{token}", sign_in::use_link)
        .post(Maintainer, "/sign-out", sign_in::sign_out)
        .get(Maintainer, "/dashboard", overview::show)
        .get(Maintainer, "/inbox", inbox::show)
        .post(Maintainer, "/inbox", inbox::decide)
        .get(Maintainer, "/alerts", alerts::show)
        .get(Link, "/alerts/feed/{key}", alerts::feed)
        .post(Admin, "/alerts/feed", alerts::renew_feed)
        .get(Maintainer, "/reports", lists::reports)
        .get(Maintainer, "/groups", lists::groups)
        .get(Maintainer, "/groups/{id}", group::show)
        .post(Maintainer, "/groups/{id}", group::edit)
        .get(Maintainer, "/groups/{id}/move", group_move::show)
        .get(Maintainer, "/bot", bot::show)
        .post(Admin, "/bot/repositories", bot::configure)
        .post(Maintainer, "/bot/retry", bot::retry)
        .get(Admin, "/settings/bot", bot::setup)
        .get(Admin, "/settings/bot/created", bot::created)
        .get(Admin, "/settings", settings::show)
        .post(Admin, "/settings/access", settings::grant)
        .post(Admin, "/settings/tokens/{id}/revoke", settings::revoke)
        .get(Admin, "/settings/people", people::show)
        .post(Admin, "/settings/people/revoke", people::revoke)
        .post(Admin, "/settings/people/readmit", people::readmit)
        .post(Admin, "/settings/sessions/{id}/revoke", people::revoke_session)
        .post(Admin, "/settings/sign-in-links/{id}/revoke", people::revoke_link)
        .post(Admin, "/settings/changelog", settings::import)
        .post(Admin, "/settings/changelogs/{provider}/remove", settings::remove_changelog)
        .post(Admin, "/settings/sources", settings::connect_source)
        .post(Admin, "/settings/sources/{provider}/disconnect", settings::disconnect_source)
        .get(Admin, "/settings/log", settings::log)
}

-- Set for a session that began with GitHub. Unlike a login, it cannot be changed.
ALTER TABLE credentials ADD github_id bigint;

-- People whose access an admin has revoked, and who could otherwise sign in with GitHub again.
CREATE TABLE barred_people (
    github_id bigint PRIMARY KEY,
    name text NOT NULL
);

-- A process that ends during a job mostly does so for other reasons. Only a job that ran in a process
-- of its own is known to have crashed it.
ALTER TABLE jobs RENAME crashes TO interruptions;
ALTER TABLE jobs ADD crashes integer NOT NULL DEFAULT 0;

CREATE UNIQUE INDEX one_reanalysis_per_report ON jobs (report_id) WHERE lane = 'reanalysis';
CREATE INDEX reports_by_analyser_version ON reports (analyser_version);
-- The analyser that gave up on analysing it again. A later one tries anew.
ALTER TABLE reports ADD failed_analyser_version integer;

ALTER TABLE threads
    -- The service has made it due, and nothing has happened in the issue.
    ADD is_upkeep_only boolean NOT NULL DEFAULT false,
    -- A report that the bot's comment quotes has been cleaned or deleted since.
    ADD is_comment_outdated boolean NOT NULL DEFAULT false,
    -- A maintainer has deleted its report, which must not come back by itself.
    ADD is_report_deleted boolean NOT NULL DEFAULT false,
    -- The other reports that the bot's comment draws on.
    ADD linked_report_ids uuid[] NOT NULL DEFAULT '{}',
    -- From this time on, an issue that the forge does not find may count as deleted.
    ADD deleted_if_missing_at timestamptz,
    -- The visits that began and have not ended.
    ADD interruptions integer NOT NULL DEFAULT 0;
CREATE INDEX threads_by_linked_report ON threads USING gin (linked_report_ids);

-- The bot's comments outlived the reports that were deleted before this.
UPDATE threads SET is_report_deleted = true, is_comment_outdated = true, memory = memory - 'comment' - 'content_hash',
    is_upkeep_only = due_at IS NULL, tries = 0,
    due_at = CASE WHEN repository IN (SELECT name FROM repositories WHERE mode <> 'off') THEN now() END
WHERE report_id IS NULL AND memory->>'content_hash' IS NOT NULL;

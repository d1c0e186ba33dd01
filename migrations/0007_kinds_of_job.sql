-- Who wrote a part. Until now only its name said so.
ALTER TABLE parts ADD authorship text NOT NULL DEFAULT 'reporter' CHECK (authorship IN ('reporter', 'someone_else'));
UPDATE parts SET authorship = 'someone_else'
WHERE name LIKE 'comment by someone else%' AND report_id IN (SELECT report_id FROM threads);

-- The notice of an upload that the service gave up on. Until now only its text said so.
UPDATE reports SET notices = (
    SELECT jsonb_agg(
        CASE WHEN notice->>'text' LIKE '%A maintainer can have it tried again.' THEN notice || '{"kind": "service_failure"}' ELSE notice END
        ORDER BY place)
    FROM jsonb_array_elements(notices) WITH ORDINALITY AS listed (notice, place)
)
WHERE notices::text LIKE '%A maintainer can have it tried again.%';

-- One queue for every kind of job.
ALTER TABLE jobs
    ADD kind text,
    ADD payload jsonb,
    -- There is at most one job with each key.
    ADD dedupe_key text UNIQUE,
    -- Rises whenever the job is asked for again, so that a request during a try leads to another try.
    ADD generation bigint NOT NULL DEFAULT 0,
    ADD claimed_until timestamptz,
    -- Why the last try failed.
    ADD error text,
    -- Set for a job that is deleted with its report.
    ALTER report_id DROP NOT NULL,
    -- Null once the job has been given up.
    ALTER due_at DROP NOT NULL;

UPDATE jobs SET
    kind = CASE WHEN lane = 'reanalysis' THEN 'reanalyse' ELSE 'read_uploads' END,
    payload = jsonb_build_object('report', report_id),
    dedupe_key = CASE WHEN lane = 'reanalysis' THEN 'reanalyse:' || report_id END,
    claimed_until = CASE WHEN claim IS NOT NULL THEN due_at END,
    due_at = CASE WHEN claim IS NOT NULL THEN created_at ELSE due_at END;
ALTER TABLE jobs ALTER kind SET NOT NULL, ALTER payload SET NOT NULL;
DROP INDEX one_reanalysis_per_report;

-- The dedupe key of a thread's job, as `Job::dedupe_key` makes it.
CREATE FUNCTION thread_job_key(repository text, number bigint) RETURNS text LANGUAGE sql IMMUTABLE
    AS $$SELECT 'thread:' || repository || '#' || number::text$$;

-- The threads that were due, or whose last visit had failed.
INSERT INTO jobs (kind, payload, dedupe_key, lane, due_at, failures, interruptions, error)
SELECT 'visit_thread',
    jsonb_build_object('repository', repository, 'number', number, 'scope', CASE WHEN is_upkeep_only THEN 'upkeep' ELSE 'full' END),
    thread_job_key(repository, number), CASE WHEN is_upkeep_only THEN 'upkeep' ELSE 'bot' END, due_at, tries, interruptions, error
FROM threads WHERE due_at IS NOT NULL OR error IS NOT NULL ORDER BY due_at;

DROP INDEX threads_by_due_time, threads_to_look_at;
ALTER TABLE threads DROP due_at, DROP summons, DROP tries, DROP error, DROP is_upkeep_only, DROP interruptions,
    -- Rises whenever the bot's comment is outdated, so that a visit can tell whether that happened under it.
    ADD comment_revision bigint NOT NULL DEFAULT 0;
ALTER TABLE threads RENAME memory TO state;
CREATE INDEX threads_with_credential ON threads (visited_at) WHERE has_credential;

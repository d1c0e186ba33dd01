-- A report that follows an issue, with what has been worked out about it.
CREATE TABLE issues (
    report_id uuid PRIMARY KEY REFERENCES reports ON DELETE CASCADE,
    repository text NOT NULL,
    number bigint NOT NULL,
    -- That of its report.
    position bigint NOT NULL,
    is_open boolean NOT NULL,
    labelled_type text,
    -- The issue's own `updated_at` when these two were read, so that an older list cannot overwrite them.
    state_as_of timestamptz NOT NULL,
    -- Rises whenever the triage is outdated. The triage is current while the two are equal.
    revision bigint NOT NULL DEFAULT 1,
    triaged_revision bigint NOT NULL DEFAULT 0,
    triage jsonb,
    provider text,
    -- Its rows in `issue_terms`.
    terms bigint[] NOT NULL DEFAULT '{}',
    -- Null unless it needs a person.
    queue text,
    likely_original bigint GENERATED ALWAYS AS ((triage->>'likely_original')::bigint) STORED
);
CREATE INDEX issues_by_number ON issues (repository, number);
CREATE INDEX issues_by_queue ON issues (queue, position) WHERE queue IS NOT NULL;
CREATE INDEX issues_by_repository_and_queue ON issues (repository, queue, position) WHERE queue IS NOT NULL;
CREATE INDEX issues_by_original ON issues (repository, likely_original) WHERE likely_original IS NOT NULL;
CREATE INDEX issues_to_triage ON issues (number) WHERE triaged_revision < revision;
CREATE INDEX issues_with_regression ON issues (position) WHERE jsonb_typeof(triage->'regression') = 'object';

-- The index by which similar issues are found. A term is a hash of a word and of its repository's name.
CREATE TABLE issue_terms (
    term bigint NOT NULL,
    number bigint NOT NULL,
    -- In seconds since 1970.
    opened_at bigint NOT NULL,
    weight real NOT NULL,
    PRIMARY KEY (term, number) INCLUDE (opened_at, weight)
);

CREATE FUNCTION forget_issue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM issue_terms WHERE term = ANY(old.terms) AND number = old.number;
    UPDATE issues SET revision = revision + 1 WHERE repository = old.repository AND likely_original = old.number;
    RETURN NULL;
END $$;
CREATE TRIGGER after_delete AFTER DELETE ON issues FOR EACH ROW EXECUTE FUNCTION forget_issue();

-- A maintainer's answer to a suggestion. Undoing it deletes the row.
CREATE TABLE inbox_decisions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    report_id uuid NOT NULL REFERENCES issues ON DELETE CASCADE,
    suggestion jsonb NOT NULL,
    is_accepted boolean NOT NULL,
    origin text NOT NULL CHECK (origin IN ('inbox', 'command', 'comment')),
    actor text NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX inbox_decisions_by_report ON inbox_decisions (report_id);

-- An issue counts as open unless it is known to be closed. The bot's first look at the tracker corrects that.
INSERT INTO issues (report_id, repository, number, position, is_open, state_as_of)
SELECT id, repository, number, position,
    NOT EXISTS (SELECT FROM group_issues WHERE report_id = reports.id AND NOT is_open), 'epoch'
FROM threads JOIN reports ON id = report_id;

INSERT INTO inbox_decisions (report_id, suggestion, is_accepted, origin, actor, at)
SELECT report_id, jsonb_build_object('kind', 'duplicate', 'number', state->'duplicate_of'), true, 'command',
    'a maintainer', coalesce(visited_at, now())
FROM threads WHERE report_id IS NOT NULL AND state->>'duplicate_of' IS NOT NULL;

-- What the bot adds in a repository only when it is asked to.
ALTER TABLE repositories ADD extras text[] NOT NULL DEFAULT '{}';

-- The names of a provider's resources and data sources. With another state, the next fetch reads them.
ALTER TABLE sources ADD type_names text[] NOT NULL DEFAULT '{}';
UPDATE sources SET state = '' WHERE state IS NOT NULL;

-- It holds no text, so nothing of a deleted report stays here.
CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- What it is about, so that each is raised once.
    key text NOT NULL UNIQUE,
    kind text NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    -- It is about either a group or an issue.
    group_id bigint REFERENCES groups,
    report_id uuid REFERENCES issues ON DELETE CASCADE,
    sent_at timestamptz
);
CREATE INDEX alerts_by_group ON alerts (group_id);
CREATE INDEX alerts_by_report ON alerts (report_id);

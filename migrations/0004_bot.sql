CREATE TABLE repositories (
    -- OWNER/REPO, in lower case.
    name text PRIMARY KEY,
    -- Null for one that was only imported, until it sends a delivery.
    mode text,
    is_private boolean NOT NULL,
    -- The forge's, which outlasts a change of name.
    forge_id bigint,
    installation_id bigint,
    label_names jsonb NOT NULL DEFAULT '{}',
    caught_up_to timestamptz NOT NULL DEFAULT now()
);

-- An issue with its comments. It is also the bot's queue: a delivery only makes its thread due.
CREATE TABLE threads (
    repository text NOT NULL REFERENCES repositories,
    number bigint NOT NULL,
    report_id uuid UNIQUE REFERENCES reports ON DELETE SET NULL,
    -- What the bot has seen and done there.
    memory jsonb NOT NULL DEFAULT '{}',
    has_credential boolean NOT NULL DEFAULT false,
    -- The issue's own, at the last visit that was seen through.
    updated_at timestamptz,
    due_at timestamptz,
    -- Rises with each delivery, so that one which comes during a visit leads to another.
    summons bigint NOT NULL DEFAULT 0,
    tries integer NOT NULL DEFAULT 0,
    error text,
    visited_at timestamptz,
    PRIMARY KEY (repository, number)
);
CREATE INDEX threads_by_due_time ON threads (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX threads_by_visit ON threads (visited_at);
CREATE INDEX threads_to_look_at ON threads (visited_at) WHERE has_credential OR error IS NOT NULL;

-- Their bodies are not kept.
CREATE TABLE deliveries (
    guid text PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    event text NOT NULL,
    subject text NOT NULL,
    outcome text NOT NULL
);
CREATE INDEX deliveries_by_time ON deliveries (at);

-- Set where the bot linked the issue, whose report this is.
ALTER TABLE group_issues ADD report_id uuid REFERENCES reports ON DELETE CASCADE, ADD is_open boolean,
    -- A maintainer has removed the link. The row stays, so that the bot does not make it again.
    ADD is_unlinked boolean NOT NULL DEFAULT false;
CREATE INDEX group_issues_by_report ON group_issues (report_id);

-- Received at run time, and sealed with the storage key.
CREATE TABLE secrets (
    name text PRIMARY KEY,
    sealed bytea NOT NULL
);

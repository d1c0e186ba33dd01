CREATE TABLE reports (
    id uuid PRIMARY KEY,
    -- Orders lists, and is their cursor.
    position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    status text NOT NULL CHECK (status IN ('queued', 'done', 'failed')),
    error text,
    title text,
    receipt_hash bytea NOT NULL,
    notices jsonb NOT NULL DEFAULT '[]',
    -- Of all parts.
    analysis jsonb,
    -- What strangers and the author may see. Null while no part is encrypted.
    public_view jsonb,
    author_view jsonb,
    provider text,
    resource_type text,
    search tsvector
);
CREATE INDEX reports_by_provider ON reports (provider, position);
CREATE INDEX reports_by_resource_type ON reports (resource_type, position);
CREATE INDEX reports_by_words ON reports USING gin (search);

CREATE TABLE parts (
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    number integer NOT NULL,
    name text,
    -- Who may read it besides maintainers.
    readers text NOT NULL CHECK (readers IN ('anyone', 'author', 'maintainers')),
    line_count bigint NOT NULL,
    PRIMARY KEY (report_id, number)
);

-- Redacted text in zstd. That of an encrypted part is also sealed with the storage key.
CREATE TABLE chunks (
    report_id uuid NOT NULL,
    part integer NOT NULL,
    first_line bigint NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (report_id, part, first_line),
    FOREIGN KEY (report_id, part) REFERENCES parts ON DELETE CASCADE
);
ALTER TABLE chunks ALTER content SET STORAGE EXTERNAL;

-- An original, sealed in the blob store under its id. The row is written before the blob and
-- deleted after it, so no blob is ever without one.
CREATE TABLE uploads (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    report_id uuid REFERENCES reports ON DELETE SET NULL,
    name text,
    size bigint NOT NULL,
    is_paste boolean NOT NULL,
    is_waiting boolean NOT NULL DEFAULT false,
    -- The reporter's words to hide, sealed, until the upload has been read.
    sealed_words bytea,
    expires_at timestamptz NOT NULL
);
CREATE INDEX uploads_by_report ON uploads (report_id);
CREATE INDEX uploads_by_expiry ON uploads (expires_at);

CREATE TABLE groups (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    fingerprint text NOT NULL UNIQUE
);

CREATE TABLE findings (
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    rank integer NOT NULL,
    group_id bigint NOT NULL REFERENCES groups,
    kind text NOT NULL,
    provider text,
    resource_type text,
    cause text NOT NULL,
    PRIMARY KEY (report_id, rank)
);
CREATE INDEX findings_by_group ON findings (group_id);
CREATE INDEX findings_by_cause ON findings (cause);

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    lane text NOT NULL,
    -- When it is due, or when its worker's claim runs out.
    due_at timestamptz NOT NULL DEFAULT now(),
    claim uuid,
    failures integer NOT NULL DEFAULT 0,
    crashes integer NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_due_time ON jobs (lane, due_at);
CREATE INDEX jobs_by_report ON jobs (report_id);

CREATE TABLE credentials (
    token_hash bytea PRIMARY KEY,
    purpose text NOT NULL CHECK (purpose IN ('sign_in_link', 'session')),
    expires_at timestamptz NOT NULL
);

CREATE TABLE access_log (
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    report_id uuid NOT NULL
);
CREATE INDEX access_log_by_report ON access_log (report_id);

CREATE UNLOGGED TABLE submission_counts (
    client bytea PRIMARY KEY,
    window_start timestamptz NOT NULL,
    used integer NOT NULL
);

-- A report's position orders lists and is their cursor: the millisecond of its date, then a serial number.
CREATE SEQUENCE report_numbers MINVALUE 0 MAXVALUE 999999 CYCLE;
CREATE FUNCTION first_position(at timestamptz) RETURNS bigint LANGUAGE sql STABLE
    AS 'SELECT floor(extract(epoch FROM at) * 1000)::bigint * 1000000';
CREATE FUNCTION time_of(report_position bigint) RETURNS timestamptz LANGUAGE sql IMMUTABLE
    AS 'SELECT to_timestamp(report_position / 1000000 / 1000.0)';

CREATE TABLE reports (
    id uuid PRIMARY KEY,
    position bigint NOT NULL UNIQUE,
    status text NOT NULL CHECK (status IN ('queued', 'done', 'failed')),
    error text,
    title text,
    receipt_hash bytea NOT NULL,
    -- The reporter's words to hide, sealed, for what is added later.
    sealed_words bytea,
    notices jsonb NOT NULL DEFAULT '[]',
    -- Of all parts.
    analysis jsonb,
    -- What strangers and the author may see. Null while no part is encrypted.
    public_view jsonb,
    author_view jsonb
);

CREATE TABLE parts (
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    number integer NOT NULL,
    name text,
    -- Who may read it besides maintainers.
    readers text NOT NULL CHECK (readers IN ('anyone', 'author', 'maintainers')),
    line_count bigint NOT NULL,
    size bigint NOT NULL,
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
-- A paste's only chunk then stays in its row, which is quicker to write.
) WITH (toast_tuple_target = 8160);
ALTER TABLE chunks ALTER content SET STORAGE EXTERNAL;

-- An original, sealed in the blob store under its id. The row is written before the blob and
-- deleted after it, so no blob is ever without one.
CREATE TABLE uploads (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    report_id uuid REFERENCES reports ON DELETE SET NULL,
    -- Kept only until the upload has been read, which may show that the name holds a secret.
    name text,
    size bigint NOT NULL,
    is_paste boolean NOT NULL,
    -- The job that it waits for.
    job_id bigint,
    is_waiting boolean NOT NULL GENERATED ALWAYS AS (job_id IS NOT NULL) STORED,
    -- The reporter's words to hide, sealed, until the upload has been read.
    sealed_words bytea,
    expires_at timestamptz NOT NULL
);
CREATE INDEX uploads_by_report ON uploads (report_id);
CREATE INDEX uploads_by_expiry ON uploads (expires_at);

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

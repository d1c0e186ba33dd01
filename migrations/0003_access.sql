CREATE TABLE credentials (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    token_hash bytea NOT NULL UNIQUE,
    purpose text NOT NULL CHECK (purpose IN ('sign_in_link', 'session', 'api_token')),
    name text NOT NULL,
    role text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Null for an API token, which lasts until it is revoked.
    expires_at timestamptz
);
CREATE UNIQUE INDEX api_token_names ON credentials (name) WHERE purpose = 'api_token';

-- Downloads and changes. A group's entries are its notes and history.
CREATE TABLE access_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    report_id uuid,
    group_id bigint,
    detail text NOT NULL
);
CREATE INDEX access_log_by_report ON access_log (report_id) WHERE report_id IS NOT NULL;
CREATE INDEX access_log_by_group ON access_log (group_id) WHERE group_id IS NOT NULL;

CREATE UNLOGGED TABLE submission_counts (
    client bytea PRIMARY KEY,
    window_start timestamptz NOT NULL,
    used integer NOT NULL
);

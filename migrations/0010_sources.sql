-- The repository that holds a provider's code.
CREATE TABLE sources (
    provider text PRIMARY KEY,
    -- OWNER/REPO on the forge, an address, or a folder.
    location text NOT NULL,
    -- An admin allows its code to be shown to anyone.
    may_be_public boolean NOT NULL,
    -- The last fetch worked without credentials.
    is_open_to_all boolean NOT NULL DEFAULT false,
    -- A hash of its tags and its default branch. Null until it has been fetched.
    state text,
    newest_version text,
    checked_at timestamptz,
    error text
);

-- What a source says about the parts of a report that one audience may read.
CREATE TABLE inspections (
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    audience text NOT NULL,
    provider text NOT NULL REFERENCES sources ON DELETE CASCADE,
    -- The source's state at the time.
    state text NOT NULL,
    -- Sealed with the storage key, since it quotes private code and encrypted parts.
    sealed bytea NOT NULL,
    PRIMARY KEY (report_id, audience, provider)
);

CREATE INDEX inspections_by_provider ON inspections (provider);

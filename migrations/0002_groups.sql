-- One bug. A merged group keeps its row and its own decisions, so that the merge can be undone.
CREATE TABLE groups (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Null for a group that was split off, which holds only pinned reports.
    fingerprint text UNIQUE,
    found_cause text NOT NULL,
    merged_into bigint REFERENCES groups,
    -- The end of the chain of merges.
    root_id bigint REFERENCES groups,

    -- Maintainers' decisions.
    status text NOT NULL DEFAULT 'new',
    status_at timestamptz NOT NULL DEFAULT now(),
    fixed_in text,
    fixed_key bigint,
    workaround text,
    corrected_cause text,
    corrected_owner text,

    -- The rest is a summary of its listings, rewritten when they change.
    report_count bigint NOT NULL DEFAULT 0,
    first_position bigint NOT NULL DEFAULT 0,
    last_position bigint NOT NULL DEFAULT 0,
    kind text,
    found_owner text,
    fingerprint_parts jsonb NOT NULL DEFAULT '[]',
    providers text[] NOT NULL DEFAULT '{}',
    resource_types text[] NOT NULL DEFAULT '{}',
    provider_versions jsonb NOT NULL DEFAULT '[]',
    terraform_versions jsonb NOT NULL DEFAULT '[]',
    provider_keys int8range,
    terraform_keys int8range,
    is_regressed boolean NOT NULL DEFAULT false,
    -- Reports on each of the 14 days up to `counted_on`.
    daily integer[] NOT NULL DEFAULT '{}',
    this_week integer NOT NULL DEFAULT 0,
    last_week integer NOT NULL DEFAULT 0,
    counted_on date,
    words tsvector NOT NULL DEFAULT '',

    cause text GENERATED ALWAYS AS (coalesce(corrected_cause, found_cause)) STORED,
    owner text GENERATED ALWAYS AS (coalesce(corrected_owner, found_owner)) STORED,
    is_growing boolean GENERATED ALWAYS AS (this_week >= 3 AND this_week >= 2 * last_week) STORED
);
CREATE INDEX groups_by_root ON groups (root_id) WHERE root_id IS NOT NULL;
CREATE INDEX groups_by_parent ON groups (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX groups_by_last_report ON groups (last_position, id);
CREATE INDEX groups_by_first_report ON groups (first_position, id);
CREATE INDEX groups_by_size ON groups (report_count, id);
CREATE INDEX groups_by_status ON groups (status, last_position);
CREATE INDEX groups_by_cause ON groups (cause, last_position);
CREATE INDEX groups_by_kind ON groups (kind, last_position);
CREATE INDEX groups_by_provider ON groups USING gin (providers);
CREATE INDEX groups_by_resource_type ON groups USING gin (resource_types);
CREATE INDEX groups_by_words ON groups USING gin (words);
CREATE INDEX groups_regressed ON groups (last_position) WHERE is_regressed;
CREATE INDEX groups_growing ON groups (last_position) WHERE is_growing;
CREATE INDEX groups_to_count_daily ON groups (counted_on) WHERE this_week + last_week > 0;

-- A maintainer's decision that a report's findings with this fingerprint belong elsewhere.
CREATE TABLE pins (
    report_id uuid NOT NULL REFERENCES reports ON DELETE CASCADE,
    fingerprint text NOT NULL,
    group_id bigint NOT NULL REFERENCES groups,
    PRIMARY KEY (report_id, fingerprint)
);

-- The group that a report's finding belongs to by pin or fingerprint, and the one which that is merged into.
-- The limits make each step a lookup. A join would read all groups for as long as statistics lag behind.
CREATE FUNCTION group_of(report uuid, wanted text)
RETURNS TABLE (home_id bigint, id bigint, status text, fixed_in text, workaround text, corrected_cause text, corrected_owner text)
LANGUAGE sql STABLE AS $$
    SELECT home.id, root.* FROM (
        SELECT id, root_id FROM groups WHERE id = coalesce(
            (SELECT group_id FROM pins WHERE report_id = report AND fingerprint = wanted),
            (SELECT id FROM groups WHERE fingerprint = wanted)) LIMIT 1
    ) AS home, LATERAL (
        SELECT id, status, fixed_in, workaround, corrected_cause, corrected_owner FROM groups
        WHERE id = coalesce(home.root_id, home.id) LIMIT 1
    ) AS root
$$;

CREATE TABLE group_issues (
    group_id bigint NOT NULL REFERENCES groups,
    url text NOT NULL,
    is_public boolean NOT NULL,
    PRIMARY KEY (group_id, url)
);

-- What lists filter on: a row for each distinct finding of a report, or else one for its subject.
CREATE TABLE listings (
    position bigint NOT NULL REFERENCES reports (position) ON DELETE CASCADE,
    -- The finding's place in the analysis, from 0.
    rank integer NOT NULL,
    fingerprint text,
    -- The group by fingerprint or pin, and the one that it is merged into.
    home_id bigint,
    group_id bigint,
    kind text,
    provider text,
    resource_type text,
    -- After corrections.
    cause text,
    provider_version text,
    provider_key bigint,
    terraform_version text,
    terraform_key bigint,
    PRIMARY KEY (position, rank)
);
CREATE INDEX listings_by_group ON listings (group_id, position);
CREATE INDEX listings_by_provider ON listings (provider, position);
CREATE INDEX listings_by_resource_type ON listings (resource_type, position);
CREATE INDEX listings_by_cause ON listings (cause, position);
CREATE INDEX listings_by_kind ON listings (kind, position);

CREATE TABLE report_words (
    position bigint PRIMARY KEY REFERENCES reports (position) ON DELETE CASCADE,
    words tsvector NOT NULL,
    -- Those of its title and its findings, which its groups are found by.
    key_words tsvector NOT NULL
-- A row of this size is quicker to write as it is than compressed and in pieces.
) WITH (toast_tuple_target = 8160);
CREATE INDEX reports_by_words ON report_words USING gin (words);

CREATE TABLE day_counts (
    day date PRIMARY KEY,
    report_count bigint NOT NULL
);

-- The summaries that are out of date. Submissions only append here, so they never wait for each other.
CREATE TABLE stale_summaries (
    group_id bigint,
    day date
);
CREATE FUNCTION note_stale_summaries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO stale_summaries SELECT DISTINCT group_id, time_of(position)::date FROM changed;
    RETURN NULL;
END $$;
CREATE TRIGGER after_insert AFTER INSERT ON listings REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION note_stale_summaries();
CREATE TRIGGER after_delete AFTER DELETE ON listings REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION note_stale_summaries();

-- Entries of providers' changelogs.
CREATE TABLE fixes (
    provider text NOT NULL,
    version text NOT NULL,
    version_key bigint NOT NULL,
    is_bug_fix boolean NOT NULL,
    text text NOT NULL,
    url text,
    resource_types text[] NOT NULL,
    words text[] NOT NULL
);
CREATE INDEX fixes_by_resource_type ON fixes USING gin (resource_types) WITH (fastupdate = off);

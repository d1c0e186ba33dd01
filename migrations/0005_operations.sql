ALTER TABLE reports
    -- Null until it has been analysed.
    ADD analyser_version integer,
    -- Rises with each analysis, so that work which began before one does not overwrite it.
    ADD revision integer NOT NULL DEFAULT 0;

-- The service failed on it, so it is kept for a retry, even if it is a paste.
ALTER TABLE uploads ADD is_unread boolean NOT NULL DEFAULT false;

-- Of the analyser that began it.
ALTER TABLE groups ADD analyser_version integer;

ALTER TABLE jobs ADD created_at timestamptz NOT NULL DEFAULT now();

-- Set for a session that began with GitHub. Unlike a login, it cannot be changed.
ALTER TABLE credentials ADD github_id bigint;

-- People whose access an admin has revoked, and who could otherwise sign in with GitHub again.
CREATE TABLE barred_people (
    github_id bigint PRIMARY KEY,
    name text NOT NULL
);

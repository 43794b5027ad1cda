-- +goose Up

-- user
CREATE TABLE users (
    id           text PRIMARY KEY,
    owner        boolean NOT NULL,
    -- The rest is empty for the server's owner, who is nobody on GitHub.
    login        text NOT NULL DEFAULT '',
    name         text NOT NULL DEFAULT '',
    email        text NOT NULL DEFAULT '',
    sealed_grant bytea,
    grant_number bigint NOT NULL DEFAULT 0,
    grant_stage  text NOT NULL DEFAULT '' CONSTRAINT users_grant_stage CHECK (grant_stage IN ('', 'due', 'spent'))
);
-- A token that has ended keeps its row, by which transcripts and the history name their authors.
CREATE TABLE tokens (
    id              text PRIMARY KEY,
    user_id         text NOT NULL REFERENCES users,
    hash            bytea NOT NULL UNIQUE,
    -- Empty for a token that has all of its user's rights.
    organization_id text NOT NULL,
    role            text NOT NULL CONSTRAINT tokens_role CHECK (role IN ('viewer', 'member', 'admin')),
    kind            text NOT NULL CONSTRAINT tokens_kind CHECK (kind IN ('owner', 'api', 'browser', 'cli')),
    label           text NOT NULL,
    created_at      timestamptz NOT NULL,
    -- A browser's token has the one whose link signed it in, and never outlasts that.
    parent_id       text REFERENCES tokens ON DELETE CASCADE,
    expires_at      timestamptz CONSTRAINT tokens_of_browsers_expire CHECK (kind <> 'browser' OR expires_at IS NOT NULL),
    -- Whom commits name when this token asks for them. Both are empty if that is not known.
    author_name     text NOT NULL DEFAULT '',
    author_email    text NOT NULL DEFAULT '',
    name            text NOT NULL DEFAULT '',
    -- An API token's own id, which the browsers and command lines that it signs in have too. It tells their holder from its maker.
    api_token_id    text NOT NULL DEFAULT ''
);
CREATE INDEX tokens_by_parent ON tokens (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tokens_by_user ON tokens (user_id, expires_at);
CREATE INDEX tokens_by_organization ON tokens (organization_id, expires_at) WHERE kind = 'api';
CREATE TABLE sign_in_links (
    hash       bytea PRIMARY KEY,
    token_id   text NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE TABLE session_marks (
    user_id       text NOT NULL REFERENCES users,
    session_id    text NOT NULL,
    task_id       text NOT NULL,
    draft         text NOT NULL DEFAULT '',
    -- The last of the session's events that the user has read.
    read_seq      bigint NOT NULL DEFAULT 0,
    marked_unread boolean NOT NULL DEFAULT false,
    PRIMARY KEY (user_id, session_id)
);
CREATE INDEX session_marks_by_task ON session_marks (task_id);

-- token_line has a token and those that it descends from, the token itself at depth 0.
-- +goose StatementBegin
CREATE FUNCTION token_line(token text) RETURNS TABLE (id text, depth integer) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE line AS (
        SELECT t.id, t.parent_id, 0 AS depth FROM tokens t WHERE t.id = token
        UNION ALL SELECT t.id, t.parent_id, depth + 1 FROM tokens t JOIN line ON t.id = line.parent_id)
    SELECT id, depth FROM line
$$;
-- +goose StatementEnd

-- token_holder names whom a limit counts against, which no new token or sign-in changes.
-- That is the user, except that each API token which the server's owner has handed out stands for somebody else.
-- +goose StatementBegin
CREATE FUNCTION token_holder(token text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT CASE WHEN u.owner AND t.kind = 'api' THEN t.id ELSE u.id END
        FROM token_line(token) line JOIN tokens t USING (id) JOIN users u ON u.id = t.user_id
        ORDER BY depth DESC LIMIT 1), token)
$$;
-- +goose StatementEnd

-- +goose Up

-- Each table has one owner, named above it. No foreign key crosses owners,
-- because their rows are written by different commits.

-- user
CREATE TABLE users (
    id    text PRIMARY KEY,
    owner boolean NOT NULL
);
CREATE TABLE tokens (
    id              text PRIMARY KEY,
    user_id         text NOT NULL REFERENCES users,
    hash            bytea NOT NULL UNIQUE,
    -- Empty for a token that has all of its user's rights.
    organization_id text NOT NULL,
    role            text NOT NULL CONSTRAINT tokens_role CHECK (role IN ('viewer', 'member', 'admin')),
    label           text NOT NULL,
    created_at      timestamptz NOT NULL
);

-- organization
CREATE TABLE organizations (
    id    text PRIMARY KEY,
    login text NOT NULL
);
CREATE TABLE organization_repositories (
    id              text PRIMARY KEY,
    organization_id text NOT NULL REFERENCES organizations,
    full_name       text NOT NULL
);
CREATE INDEX organization_repositories_by_name ON organization_repositories (organization_id, full_name);
CREATE TABLE organization_tasks (
    id                  text PRIMARY KEY,
    organization_id     text NOT NULL REFERENCES organizations,
    version             bigint NOT NULL,
    repository_id       text NOT NULL,
    title               text NOT NULL,
    status              text NOT NULL,
    step                text NOT NULL,
    error               text NOT NULL,
    branch              text NOT NULL,
    base_branch         text NOT NULL,
    sandbox_provider_id text NOT NULL,
    pull_number         integer NOT NULL,
    pull_title          text NOT NULL,
    pull_url            text NOT NULL,
    pull_state          text NOT NULL,
    created_at          timestamptz NOT NULL
);
CREATE INDEX organization_tasks_live ON organization_tasks (organization_id, created_at DESC) WHERE status <> 'archived';

-- history
CREATE TABLE history_entries (
    organization_id text NOT NULL,
    number          bigint NOT NULL,
    time            timestamptz NOT NULL,
    user_id         text NOT NULL,
    token_id        text NOT NULL,
    action          text NOT NULL,
    repository_id   text NOT NULL,
    task_id         text NOT NULL,
    branch          text NOT NULL,
    detail          text NOT NULL,
    PRIMARY KEY (organization_id, number)
);

-- github-data
CREATE TABLE github_syncs (
    organization_id text PRIMARY KEY,
    -- The repositories to read, in order. The first is being read.
    due             text[] NOT NULL,
    -- Counts the readings that have ended.
    readings        bigint NOT NULL
);
CREATE TABLE github_repositories (
    id              text PRIMARY KEY,
    organization_id text NOT NULL,
    site            text NOT NULL,
    number          bigint NOT NULL,
    full_name       text NOT NULL,
    default_branch  text NOT NULL,
    url             text NOT NULL,
    synced_at       timestamptz NOT NULL,
    sync_error      text NOT NULL
);
CREATE TABLE github_branches (
    repository_id text NOT NULL REFERENCES github_repositories,
    name          text COLLATE "C" NOT NULL,
    sha           text NOT NULL,
    PRIMARY KEY (repository_id, name)
);
CREATE TABLE github_pull_requests (
    repository_id text NOT NULL REFERENCES github_repositories,
    number        integer NOT NULL,
    title         text NOT NULL,
    url           text NOT NULL,
    state         text NOT NULL,
    PRIMARY KEY (repository_id, number)
);

-- repository
CREATE TABLE repositories (
    id              text PRIMARY KEY,
    organization_id text NOT NULL,
    full_name       text NOT NULL,
    default_branch  text NOT NULL,
    url             text NOT NULL,
    synced_at       timestamptz NOT NULL,
    sync_error      text NOT NULL
);
CREATE INDEX repositories_by_name ON repositories (lower(full_name));
CREATE TABLE task_index (
    task_id             text PRIMARY KEY,
    organization_id     text NOT NULL,
    repository_id       text NOT NULL REFERENCES repositories,
    session_id          text NOT NULL UNIQUE,
    sandbox_id          text NOT NULL UNIQUE,
    sandbox_provider_id text NOT NULL,
    title               text NOT NULL,
    branch              text COLLATE "C" NOT NULL,
    base_branch         text NOT NULL,
    created_at          timestamptz NOT NULL,
    holds_branch        boolean NOT NULL DEFAULT true,
    CONSTRAINT task_index_branch_is_not_base CHECK (branch <> base_branch COLLATE "C")
);
CREATE UNIQUE INDEX task_index_one_task_to_a_branch ON task_index (repository_id, branch) WHERE holds_branch;
CREATE INDEX task_index_by_age ON task_index (created_at, task_id);
CREATE INDEX task_index_by_organization ON task_index (organization_id, created_at, task_id);
CREATE INDEX task_index_by_repository ON task_index (repository_id, created_at, task_id);

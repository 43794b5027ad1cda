-- +goose Up

-- repository
CREATE TABLE repositories (
    id                  text PRIMARY KEY,
    organization_id     text NOT NULL,
    site                text NOT NULL,
    full_name           text NOT NULL,
    default_branch      text NOT NULL,
    removed             boolean NOT NULL,
    -- Empty unless an admin has chosen one.
    sandbox_provider_id text NOT NULL,
    choices             jsonb NOT NULL DEFAULT '{}'
);
CREATE TABLE repository_grants (
    repository_id      text NOT NULL REFERENCES repositories,
    other              text NOT NULL,
    -- The grant holds only while the other repository is this organization's.
    other_organization text NOT NULL,
    PRIMARY KEY (repository_id, other)
);
CREATE TABLE repository_hosts (
    repository_id text NOT NULL REFERENCES repositories,
    host          text NOT NULL,
    PRIMARY KEY (repository_id, host)
);
CREATE TABLE repository_secrets (
    repository_id text NOT NULL REFERENCES repositories,
    name          text NOT NULL,
    -- Encrypted for this repository and this name.
    sealed        bytea NOT NULL,
    setup_only    boolean NOT NULL,
    updated_at    timestamptz NOT NULL,
    PRIMARY KEY (repository_id, name)
);
CREATE TABLE task_index (
    task_id             text PRIMARY KEY,
    organization_id     text NOT NULL,
    repository_id       text NOT NULL REFERENCES repositories,
    session_id          text NOT NULL UNIQUE,
    sandbox_id          text NOT NULL UNIQUE,
    sandbox_provider_id text NOT NULL,
    agent               text NOT NULL,
    title               text NOT NULL,
    branch              text COLLATE "C" NOT NULL,
    base_branch         text NOT NULL,
    created_at          timestamptz NOT NULL,
    adopted             boolean NOT NULL,
    adopted_pull        integer NOT NULL,
    fork                boolean NOT NULL,
    purpose             text NOT NULL CONSTRAINT task_index_purpose CHECK (purpose IN ('', 'trial', 'snapshot')),
    holds_branch        boolean NOT NULL DEFAULT true,
    forked_from         text,
    issue               integer NOT NULL DEFAULT 0,
    workflow            text NOT NULL DEFAULT '',
    schedule            text NOT NULL DEFAULT '',
    -- The tasks that were reserved together, in order. It goes on naming those that have been deleted.
    attempt_group       text[] CONSTRAINT task_index_is_in_its_group CHECK (task_id = ANY (attempt_group)),
    verdict             text NOT NULL DEFAULT '' CONSTRAINT task_index_verdict CHECK (verdict IN ('', 'kept', 'passed-over')),
    CONSTRAINT task_index_branch_is_not_base CHECK (branch <> base_branch COLLATE "C")
);
CREATE UNIQUE INDEX task_index_one_task_to_a_branch ON task_index (repository_id, branch) WHERE holds_branch;
CREATE INDEX task_index_hidden ON task_index (repository_id) WHERE purpose <> '';
CREATE INDEX task_index_forks ON task_index (forked_from) WHERE forked_from IS NOT NULL;
CREATE INDEX task_index_by_age ON task_index (created_at, task_id);
CREATE INDEX task_index_by_organization ON task_index (organization_id, created_at, task_id);
CREATE INDEX task_index_by_repository ON task_index (repository_id, created_at, task_id);
CREATE INDEX task_index_by_issue ON task_index (repository_id, issue) WHERE issue <> 0;

-- timetable
CREATE TABLE schedules (
    id              text PRIMARY KEY,
    organization_id text NOT NULL,
    repository_id   text NOT NULL,
    name            text NOT NULL,
    cron            text NOT NULL,
    time_zone       text NOT NULL,
    created_at      timestamptz NOT NULL,
    user_id         text NOT NULL,
    token_id        text NOT NULL,
    held            text NOT NULL,

    prompt          text NOT NULL,
    workflow        text NOT NULL,
    title           text NOT NULL,
    base_branch     text NOT NULL,
    agent           text NOT NULL,
    model           text NOT NULL,
    permissions     text NOT NULL,

    next_at         timestamptz NOT NULL,
    planned_at      timestamptz NOT NULL,
    phase           text NOT NULL CONSTRAINT schedules_phase CHECK (phase IN ('idle', 'clearing', 'reserving')),
    due_at          timestamptz NOT NULL,
    last_at         timestamptz NOT NULL,
    outcome         text NOT NULL CONSTRAINT schedules_outcome CHECK (outcome IN ('', 'started', 'skipped', 'refused')),
    cause           text NOT NULL,
    recorded_at     timestamptz NOT NULL,
    task_id         text NOT NULL,

    CONSTRAINT schedules_name_once UNIQUE (repository_id, name)
);

-- overlap
CREATE TABLE overlap_entries (
    task_id       text PRIMARY KEY,
    repository_id text NOT NULL,
    title         text NOT NULL,
    live          boolean NOT NULL,
    paths         text[] NOT NULL CONSTRAINT overlap_entries_have_paths CHECK (cardinality(paths) > 0),
    shown         jsonb,
    attempt_group text[]
);
CREATE INDEX overlap_entries_live ON overlap_entries (repository_id) WHERE live;

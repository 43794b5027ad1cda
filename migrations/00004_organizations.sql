-- +goose Up

-- organization
CREATE TABLE organizations (
    id    text PRIMARY KEY,
    login text NOT NULL
);
CREATE TABLE organization_repositories (
    id              text NOT NULL,
    organization_id text NOT NULL REFERENCES organizations,
    full_name       text NOT NULL,
    -- While a repository is being transferred, two organizations have it and its tasks.
    PRIMARY KEY (organization_id, id)
);
CREATE TABLE organization_tasks (
    id                  text NOT NULL,
    organization_id     text NOT NULL REFERENCES organizations,
    version             bigint NOT NULL,
    repository_id       text NOT NULL,
    title               text NOT NULL,
    status              text NOT NULL,
    step                text NOT NULL,
    queue_place         integer NOT NULL,
    error               text NOT NULL,
    branch              text NOT NULL,
    base_branch         text NOT NULL,
    sandbox_provider_id text NOT NULL,
    -- The mirror's summary, which is only ever shown.
    pull_request        jsonb,
    created_at          timestamptz NOT NULL,
    attempt             integer NOT NULL DEFAULT 0,
    PRIMARY KEY (organization_id, id)
);
CREATE INDEX organization_tasks_live ON organization_tasks (organization_id, created_at DESC) WHERE status <> 'archived';
CREATE INDEX organization_tasks_active ON organization_tasks (organization_id, status) WHERE status <> 'archived' AND status <> 'ready';
-- A member without a row has the role that follows from GitHub.
CREATE TABLE organization_roles (
    organization_id text NOT NULL REFERENCES organizations,
    user_id         text NOT NULL,
    role            text NOT NULL CONSTRAINT organization_roles_role CHECK (role IN ('viewer', 'member', 'admin')),
    PRIMARY KEY (organization_id, user_id)
);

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
CREATE INDEX history_by_time ON history_entries (time, organization_id, number);
CREATE INDEX history_by_organization ON history_entries (organization_id, time, number);
CREATE INDEX history_by_repository ON history_entries (repository_id, time);
CREATE INDEX history_by_task ON history_entries (task_id, time);
CREATE INDEX history_by_branch ON history_entries (branch, time);

-- usage. A row outlasts its task, its repository and its person's membership.
CREATE TABLE usage_days (
    organization_id text NOT NULL,
    day             date NOT NULL,
    user_id         text NOT NULL,
    repository_id   text NOT NULL,
    task_id         text NOT NULL,
    model           text NOT NULL,
    requests        bigint NOT NULL,
    input_tokens    bigint NOT NULL,
    cached_tokens   bigint NOT NULL,
    output_tokens   bigint NOT NULL,
    cost_micros     bigint NOT NULL,
    -- The input and output of the requests that cost_micros leaves out.
    unpriced_tokens bigint NOT NULL,
    PRIMARY KEY (organization_id, day, user_id, repository_id, task_id, model)
);
CREATE INDEX usage_days_by_task ON usage_days (task_id);
CREATE TABLE usage_budgets (
    organization_id text NOT NULL,
    scope           text NOT NULL CONSTRAINT usage_budgets_scope CHECK (scope IN ('organization', 'person', 'task')),
    -- The id of a user or a task. It is empty for a default, and for the organization.
    subject         text NOT NULL CONSTRAINT usage_budgets_subject CHECK (subject = '' OR scope <> 'organization'),
    limit_micros    bigint NOT NULL CONSTRAINT usage_budgets_limit CHECK (limit_micros >= 0),
    PRIMARY KEY (organization_id, subject, scope)
);

-- +goose Up

-- task
CREATE TABLE tasks (
    task_id             text PRIMARY KEY,
    organization_id     text NOT NULL,
    repository_id       text NOT NULL,
    session_id          text NOT NULL,
    sandbox_id          text NOT NULL,
    sandbox_provider_id text NOT NULL,
    title               text NOT NULL,
    title_given         boolean NOT NULL,
    branch              text NOT NULL,
    base_branch         text NOT NULL,
    adopted             boolean NOT NULL,
    adopted_pull        integer NOT NULL,
    fork                boolean NOT NULL,
    purpose             text NOT NULL,
    agent               text NOT NULL,
    model               text NOT NULL,
    permissions         text NOT NULL,
    last_session_id     text NOT NULL,
    created_at          timestamptz NOT NULL,
    version             bigint NOT NULL,
    -- The status. It follows from the rest, and is here for lists to select by.
    listed_as           text NOT NULL,

    phase               text NOT NULL
        CONSTRAINT tasks_phase CHECK (phase IN ('pending', 'provisioning', 'broken', 'live', 'archived')),
    step                text NOT NULL,
    failure             text NOT NULL,
    cloned              boolean NOT NULL,
    base_commit         text NOT NULL,
    warnings            text[],
    attempt             integer NOT NULL,
    losses              integer NOT NULL,
    closing             boolean NOT NULL,
    rebuilding          boolean NOT NULL,
    sandbox_status      text NOT NULL,

    slot                text NOT NULL CONSTRAINT tasks_slot CHECK (slot IN ('', 'awaited', 'held')),
    ticket              integer NOT NULL,
    queue_place         integer NOT NULL,
    snapshot            text NOT NULL,

    log_script          text NOT NULL,
    log_read            bigint NOT NULL,
    log_size            integer NOT NULL,

    suspension          text NOT NULL CONSTRAINT tasks_suspension CHECK (suspension IN ('', 'saving', 'asked', 'clearing', 'moving')),
    idle_for            bigint NOT NULL,

    edit_number         integer NOT NULL,
    edit_kind           text NOT NULL,
    editing             boolean NOT NULL,
    edit_error          text NOT NULL,

    changed_files       integer NOT NULL,
    additions           bigint NOT NULL,
    deletions           bigint NOT NULL,
    changes_requested   integer NOT NULL,
    changes_awaited     integer NOT NULL,
    changes_revision    integer NOT NULL,
    changes_error       text NOT NULL,
    changes_saving      integer NOT NULL,
    -- Only ever shown.
    git                 jsonb NOT NULL,
    checkpoint          integer NOT NULL,
    checkpoint_error    text NOT NULL,

    publication_number  integer NOT NULL,
    publication_status  text NOT NULL,
    publication_commit  text NOT NULL,
    publication_error   text NOT NULL,
    publish_again       boolean NOT NULL,
    -- The mirror's summary, which is only ever shown.
    pull_request        jsonb,

    archiving           text NOT NULL
        CONSTRAINT tasks_archiving CHECK (archiving IN ('', 'stopping', 'saving', 'destroying')),
    discard             boolean NOT NULL,
    archive_error       text NOT NULL,
    sequel              text NOT NULL CONSTRAINT tasks_sequel CHECK (sequel IN ('', 'revive', 'delete')),

    -- The latest order to publish.
    asker_user          text NOT NULL,
    asker_token         text NOT NULL,
    push_only           boolean NOT NULL,
    commit_message      text NOT NULL,

    issue               integer NOT NULL,
    inherited           jsonb NOT NULL,
    chosen              jsonb NOT NULL,
    choices_revision    integer NOT NULL,

    cause               jsonb,
    on_errand           boolean NOT NULL CONSTRAINT tasks_an_errand_has_a_cause CHECK (cause IS NOT NULL OR NOT on_errand),
    due_edits           text[],
    tending             boolean NOT NULL,
    pushing             text NOT NULL CONSTRAINT tasks_pushing CHECK (pushing IN ('', 'asked', 'withheld')),
    push_tries          integer NOT NULL,
    instructed          boolean NOT NULL,
    by_hand             boolean NOT NULL,
    unasked             boolean NOT NULL,
    only_for            integer NOT NULL,
    sponsor             text NOT NULL,
    needs               text NOT NULL,
    needs_detail        text NOT NULL,
    conversations       jsonb,
    unanswered          jsonb,

    base_moves          integer NOT NULL,
    cleared_at          text NOT NULL,
    judged_head         text NOT NULL,
    judged_checks       text[],
    patient_with        text NOT NULL,
    impatient_with      text NOT NULL,
    check_attempts      integer NOT NULL,
    conflict_tries      integer NOT NULL,
    deferred_head       text NOT NULL,
    misses              integer NOT NULL,
    pausing             boolean NOT NULL,
    archive_due         boolean NOT NULL,

    draft               boolean NOT NULL,
    verification        jsonb,

    indexed             boolean NOT NULL,
    "overlaps"          jsonb,
    overlaps_told       text[],
    work_done           boolean NOT NULL,
    announced_need      text NOT NULL,

    workflow            text NOT NULL,
    -- The workflow's summary.
    run                 jsonb,
    run_failure         text NOT NULL,
    rest_asked          integer NOT NULL,
    rest_given          integer NOT NULL,
    publishing_visit    integer NOT NULL,
    retry_from          text NOT NULL,
    retries             integer NOT NULL,
    leader              jsonb NOT NULL,
    schedule            text NOT NULL DEFAULT '',

    attempt_group       text[],
    worked_for          bigint NOT NULL,
    working_since       timestamptz NOT NULL,
    rested_at           integer NOT NULL,
    verifiable          boolean NOT NULL,
    tree                text NOT NULL,
    verify_requests     integer NOT NULL,
    verifying           boolean NOT NULL,
    -- The checkout's report.
    finding             jsonb NOT NULL,

    delayed_at          text NOT NULL,
    delayed_by          text NOT NULL,

    -- It is the zero time unless the task is archived.
    archived_at         timestamptz NOT NULL,

    CONSTRAINT tasks_live_has_a_checkout CHECK (phase <> 'live' OR cloned OR archiving = 'destroying'),
    CONSTRAINT tasks_changes_were_requested CHECK (changes_revision <= changes_requested)
);
CREATE INDEX tasks_archived ON tasks (archived_at, task_id) WHERE phase = 'archived';
CREATE TABLE task_prompts (
    task_id text PRIMARY KEY,
    prompt  text NOT NULL
);
CREATE TABLE task_setup_log (
    task_id  text NOT NULL,
    position integer NOT NULL,
    text     text NOT NULL,
    PRIMARY KEY (task_id, position)
);
CREATE TABLE task_reviews (
    task_id    text NOT NULL,
    user_id    text NOT NULL,
    checkpoint integer NOT NULL,
    PRIMARY KEY (task_id, user_id)
);
CREATE TABLE task_sessions (
    session_id  text PRIMARY KEY,
    task_id     text NOT NULL REFERENCES tasks,
    -- The analyst's is -1.
    position    integer NOT NULL,
    agent       text NOT NULL,
    title       text NOT NULL,
    closed      boolean NOT NULL,
    sent        integer NOT NULL,
    received    integer NOT NULL CONSTRAINT task_sessions_received_was_sent CHECK (received <= sent),
    queued      integer NOT NULL,
    held        integer NOT NULL,
    running     boolean NOT NULL,
    waiting     boolean NOT NULL,
    turns       integer NOT NULL,
    error       text NOT NULL,
    mark_line   integer NOT NULL,
    mark_length integer NOT NULL,
    stopped     boolean NOT NULL,
    delay       text NOT NULL,
    UNIQUE (task_id, position)
);

-- Every session that can be read: a task's first from its reservation on, and none once the task has left the index.
CREATE VIEW session_index AS
    SELECT session_id, 0 AS position, agent, task_id, repository_id, organization_id FROM task_index
    UNION ALL
    SELECT s.session_id, s.position, s.agent, task_id, repository_id, organization_id
    FROM task_sessions s JOIN task_index USING (task_id) WHERE s.position <> 0;

-- presence. Who watches a task through each node. Nobody makes no row.
CREATE TABLE task_watchers (
    task_id  text NOT NULL,
    node     text NOT NULL,
    watchers jsonb NOT NULL,
    PRIMARY KEY (task_id, node)
);

-- pull-request
CREATE TABLE pull_requests (
    task_id        text PRIMARY KEY,
    repository_id  text NOT NULL,
    sandbox_id     text NOT NULL,
    session_id     text NOT NULL,
    branch         text NOT NULL,
    base_branch    text NOT NULL,
    base_commit    text NOT NULL,
    model          text NOT NULL,
    task_title     text NOT NULL,
    title_given    boolean NOT NULL,
    adopted        boolean NOT NULL,
    adopted_pull   integer NOT NULL,
    fork           boolean NOT NULL,

    stage          text NOT NULL
        CONSTRAINT pull_requests_stage CHECK (stage IN ('', 'describing', 'delivering', 'writing')),
    tree           text NOT NULL,
    title          text NOT NULL,
    summary        text NOT NULL,
    body           text NOT NULL,
    commit         text NOT NULL,
    written_title  text NOT NULL,

    asker_user     text NOT NULL,
    asker_token    text NOT NULL,
    push_only      boolean NOT NULL,
    commit_message text NOT NULL,
    pushed         boolean NOT NULL,

    issue          integer NOT NULL,
    unasked        boolean NOT NULL,
    only_for       integer NOT NULL,

    draft          boolean NOT NULL,
    verify         boolean NOT NULL,
    verification   jsonb,
    written_pull   integer NOT NULL,
    had_prose      boolean NOT NULL,
    had_evidence   boolean NOT NULL
);

-- workflow
CREATE TABLE workflow_runs (
    task_id       text PRIMARY KEY,
    repository_id text NOT NULL,
    session_id    text NOT NULL,
    title         text NOT NULL,
    agent         text NOT NULL,
    model         text NOT NULL,
    permissions   text NOT NULL,
    ticket        integer NOT NULL,
    asking        boolean NOT NULL,
    reading       boolean NOT NULL,
    retries       integer NOT NULL,
    definition    json NOT NULL,
    task          json NOT NULL,
    status        text NOT NULL CONSTRAINT workflow_runs_status CHECK (status IN ('running', 'done', 'failed', 'stopped')),
    error         text NOT NULL,
    at            integer NOT NULL,
    since         integer NOT NULL
);
CREATE TABLE workflow_visits (
    task_id     text NOT NULL REFERENCES workflow_runs,
    number      integer NOT NULL,
    stage       integer NOT NULL,
    started_at  timestamptz NOT NULL,
    ended_at    timestamptz NOT NULL,
    checkpoint  integer NOT NULL,
    undone      boolean NOT NULL,
    state       text NOT NULL CONSTRAINT workflow_visits_state CHECK (state IN ('running', 'passed', 'failed', 'stopped', 'skipped')),
    cause       text NOT NULL,
    final       boolean NOT NULL,
    text        text NOT NULL,
    blob        text NOT NULL,
    remarks     text NOT NULL,
    cost_micros bigint NOT NULL,
    line        integer NOT NULL,
    length      integer NOT NULL,
    PRIMARY KEY (task_id, number)
);

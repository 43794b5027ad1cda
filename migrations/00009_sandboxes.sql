-- +goose Up

-- sandbox
-- A provider stays here when its sandboxes have been erased, since it may still have snapshots or strays.
CREATE TABLE sandbox_providers_used (
    sandbox_provider_id text PRIMARY KEY
);
CREATE TABLE sandboxes (
    id                  text PRIMARY KEY,
    task_id             text NOT NULL,
    sandbox_provider_id text NOT NULL,
    status              text NOT NULL,
    error               text NOT NULL,
    external_id         text NOT NULL,
    epoch               bigint NOT NULL,
    snapshot            text NOT NULL,
    image               text NOT NULL,
    image_known         boolean NOT NULL,
    suspending          boolean NOT NULL,
    idle_for            bigint NOT NULL,
    node_id             text NOT NULL DEFAULT '',
    placed              boolean NOT NULL DEFAULT true,
    -- The row is from a backup, and the machine may have gone on since.
    restored            boolean NOT NULL DEFAULT false
);
CREATE INDEX sandboxes_by_node ON sandboxes (node_id) WHERE status IN ('creating', 'running', 'suspended', 'destroying');
-- What its guest last reported. There is a row only while the sandbox runs and a list has something in it.
CREATE TABLE sandbox_activity (
    sandbox_id text PRIMARY KEY,
    terminals  jsonb NOT NULL,
    processes  jsonb NOT NULL,
    ports      jsonb NOT NULL
);

-- checkout
CREATE TABLE checkouts (
    task_id         text PRIMARY KEY,
    repository_id   text NOT NULL,
    sandbox_id      text NOT NULL,
    branch          text NOT NULL,
    base_branch     text NOT NULL,
    adopted         boolean NOT NULL,
    adopted_pull    integer NOT NULL,
    fork            boolean NOT NULL,
    cloned_as       text NOT NULL,
    base_commit     text NOT NULL,
    operations      integer NOT NULL,
    purpose         text NOT NULL,
    trial_config    text NOT NULL,
    first_commit    text NOT NULL,
    filled          boolean NOT NULL,
    attempt         integer NOT NULL,
    restoring       boolean NOT NULL,
    needs_setup     boolean NOT NULL,
    mixed           boolean NOT NULL,
    set_up          boolean NOT NULL,
    warnings        text[],

    configured      boolean NOT NULL,
    env             text[],
    allow           text[],
    image           text NOT NULL,
    setup           text NOT NULL,
    start           text NOT NULL,
    agent           jsonb NOT NULL,

    checkpoint      integer NOT NULL,
    state           text NOT NULL,
    save_error      text NOT NULL,

    -- The one update that the gateway lets through, while pushing is set.
    pushing         boolean NOT NULL,
    push_old        text NOT NULL,
    push_new        text NOT NULL,
    published       text NOT NULL,

    changed_files   integer NOT NULL,
    additions       bigint NOT NULL,
    deletions       bigint NOT NULL,
    diff_base       text NOT NULL,
    diff_tree       text NOT NULL,
    files_blob      text NOT NULL,
    patch_blob      text NOT NULL,
    bundle_blob     text NOT NULL,

    creator_user    text NOT NULL,
    creator_token   text NOT NULL,
    asker_user      text NOT NULL,
    asker_token     text NOT NULL,
    fork_id         bigint NOT NULL,
    fork_name       text NOT NULL,
    fork_branch     text NOT NULL,
    first_published text NOT NULL,
    theirs          text[],
    unasked         boolean NOT NULL,

    left_tree       text NOT NULL,
    verify          text NOT NULL,
    verify_timeout  bigint NOT NULL,
    verification    jsonb NOT NULL,
    paths_sum       text NOT NULL,
    finding         jsonb NOT NULL
);
CREATE TABLE checkout_operations (
    task_id     text NOT NULL REFERENCES checkouts,
    number      integer NOT NULL,
    stage       text NOT NULL,
    abandoned   boolean NOT NULL,
    request     integer NOT NULL,
    message     text NOT NULL,
    reason      text NOT NULL,
    session_id  text NOT NULL,
    turn        integer NOT NULL,
    mark_line   integer NOT NULL,
    mark_length integer NOT NULL,
    -- As the command had it.
    edit        jsonb NOT NULL,
    verify      boolean NOT NULL,
    commit      text NOT NULL,
    tries       integer NOT NULL,
    PRIMARY KEY (task_id, number)
);
CREATE TABLE checkpoint_states (
    task_id     text NOT NULL,
    state       text NOT NULL,
    parent      text NOT NULL,
    blob        text NOT NULL,
    tree        text NOT NULL,
    base_commit text NOT NULL,
    PRIMARY KEY (task_id, state)
);
CREATE TABLE checkpoints (
    task_id     text NOT NULL,
    number      integer NOT NULL,
    reason      text NOT NULL,
    session_id  text NOT NULL,
    turn        integer NOT NULL,
    mark_line   integer NOT NULL,
    mark_length integer NOT NULL,
    state       text NOT NULL,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (task_id, number),
    FOREIGN KEY (task_id, state) REFERENCES checkpoint_states
);
-- The diffs between checkpoints. Like blobs they are written with no actor, since they never change.
CREATE TABLE comparisons (
    task_id       text NOT NULL,
    diff_base     text NOT NULL,
    diff_tree     text NOT NULL,
    changed_files integer NOT NULL,
    additions     bigint NOT NULL,
    deletions     bigint NOT NULL,
    files_blob    text NOT NULL,
    patch_blob    text NOT NULL,
    paths_sum     text NOT NULL,
    PRIMARY KEY (task_id, diff_base, diff_tree)
);

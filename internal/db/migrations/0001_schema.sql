-- Written once for SQLite and PostgreSQL. Times are Unix milliseconds.
-- A line that starts "-- on sqlite3:" or "-- on postgres:" is a statement for that database alone.
-- +goose Up

-- The source of truth. Chats and listings are computed from it.
CREATE TABLE events (
    chat   TEXT   NOT NULL,
    seq    BIGINT NOT NULL,
    owner  TEXT   NOT NULL,
    at     BIGINT NOT NULL,
    type   TEXT   NOT NULL,
    status TEXT   NOT NULL, -- the chat's new status, on the last event of a commit that changed it
    body   TEXT   NOT NULL,
    PRIMARY KEY (chat, seq)
);

CREATE TABLE chats (
    id       TEXT    PRIMARY KEY,
    owner    TEXT    NOT NULL,
    parent   TEXT    NOT NULL, -- '' unless it is a background agent
    project  TEXT    NOT NULL DEFAULT '',
    title    TEXT    NOT NULL,
    folded   TEXT    NOT NULL DEFAULT '', -- the title in lower case
    status   TEXT    NOT NULL,
    runnable BOOLEAN NOT NULL, -- it has a worker, or needs one
    archived BOOLEAN NOT NULL,
    created  BIGINT  NOT NULL,
    updated  BIGINT  NOT NULL,

    indexed     BOOLEAN NOT NULL DEFAULT FALSE, -- messages and effects have all of its events
    indexed_seq BIGINT  NOT NULL DEFAULT 0,

    worker   TEXT    NOT NULL DEFAULT '', -- on PostgreSQL, the node that has claimed it
    epoch    BIGINT  NOT NULL DEFAULT 0   -- of that claim, which each of its appends checks
);
CREATE INDEX chats_by_owner ON chats (owner, parent, archived, updated, id);
CREATE INDEX chats_by_parent ON chats (parent);
CREATE INDEX chats_runnable ON chats (owner, worker, updated) WHERE runnable;
CREATE INDEX chats_claimed ON chats (worker) WHERE worker <> '';
CREATE INDEX chats_by_project ON chats (project);

CREATE INDEX chats_to_index ON chats (owner) WHERE NOT indexed;

-- A long chat's state as of some event, which only the build that wrote it reads.
CREATE TABLE checkpoints (
    chat  TEXT  PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    owner TEXT  NOT NULL,
    build TEXT  NOT NULL,
    state BYTEA NOT NULL
);

-- Chats that are deleted, until their files are too.
CREATE TABLE deleted_chats (id TEXT PRIMARY KEY);

-- The index of what users and models said. Its ids are in order of time.
CREATE TABLE messages (
    id    BIGINT PRIMARY KEY,
    chat  TEXT   NOT NULL REFERENCES chats ON DELETE CASCADE,
    owner TEXT   NOT NULL,
    seq   BIGINT NOT NULL,
    words TEXT   NOT NULL
);
CREATE INDEX messages_by_chat ON messages (chat);
-- on sqlite3: CREATE VIRTUAL TABLE message_words USING fts5 (words, content = messages, content_rowid = id, tokenize = ascii, detail = none, columnsize = 0);
-- on sqlite3: INSERT INTO message_words (message_words, rank) VALUES ('secure-delete', 1);
-- on sqlite3: CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN INSERT INTO message_words (rowid, words) VALUES (new.id, new.words); END;
-- on sqlite3: CREATE TRIGGER message_gone AFTER DELETE ON messages BEGIN INSERT INTO message_words (message_words, rowid, words) VALUES ('delete', old.id, old.words); END;
-- on postgres: ALTER TABLE messages ADD lexemes tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words || ' @' || owner, ' '))) STORED;
-- on postgres: CREATE INDEX messages_by_word ON messages USING gin (lexemes) WITH (gin_pending_list_limit = 256);

-- Each call that was let run and is not one of our own reads.
CREATE TABLE effects (
    chat    TEXT   NOT NULL REFERENCES chats ON DELETE CASCADE,
    item    TEXT   NOT NULL,
    family  TEXT   NOT NULL, -- the chat, or its parent
    owner   TEXT   NOT NULL,
    at      BIGINT NOT NULL,
    seq     BIGINT NOT NULL, -- of its start
    call    TEXT   NOT NULL,
    tool    TEXT   NOT NULL,
    summary TEXT   NOT NULL,
    allowed TEXT   NOT NULL,
    status  TEXT   NOT NULL,
    PRIMARY KEY (chat, item)
);
CREATE INDEX effects_by_owner ON effects (owner, at, chat, seq);
CREATE INDEX effects_by_family ON effects (owner, family, at, chat, seq);
CREATE INDEX effects_by_tool ON effects (owner, tool, at, chat, seq);

-- The processes that work on a PostgreSQL database. All of one's claims last as long as its row.
CREATE TABLE nodes (
    id      TEXT   PRIMARY KEY,
    expires BIGINT NOT NULL
);

-- One row, on PostgreSQL: the mark in the data folder that the nodes share.
CREATE TABLE volume (
    id   BIGINT PRIMARY KEY CHECK (id = 1),
    mark TEXT   NOT NULL
);

CREATE TABLE projects (
    id           TEXT   PRIMARY KEY,
    owner        TEXT   NOT NULL,
    name         TEXT   NOT NULL,
    folded       TEXT   NOT NULL, -- the name in lower case
    created      BIGINT NOT NULL,
    access       TEXT   NOT NULL, -- its folders and grants, which every step of its chats reads
    instructions TEXT   NOT NULL,
    sources      TEXT   NOT NULL,
    UNIQUE (owner, folded)
);

CREATE TABLE schedules (
    id         TEXT    PRIMARY KEY,
    owner      TEXT    NOT NULL,
    created    BIGINT  NOT NULL,
    revision   BIGINT  NOT NULL DEFAULT 0,
    name       TEXT    NOT NULL DEFAULT '',
    prompt     TEXT    NOT NULL DEFAULT '',
    project    TEXT    NOT NULL DEFAULT '', -- which may have been deleted
    model      TEXT    NOT NULL DEFAULT '',
    mode       TEXT    NOT NULL DEFAULT '',
    recurrence TEXT    NOT NULL DEFAULT '', -- in words
    zone       TEXT    NOT NULL DEFAULT '',
    paused     BOOLEAN NOT NULL DEFAULT FALSE,
    due        BIGINT  NOT NULL DEFAULT 0,  -- 0 if it is paused or over
    planned    BIGINT  NOT NULL DEFAULT 0   -- what the clock said when that was worked out
);
CREATE INDEX schedules_by_owner ON schedules (owner, created);
CREATE INDEX schedules_by_due ON schedules (due);

-- How a run went is read from its chat, so none of its text is here.
CREATE TABLE schedule_runs (
    id        TEXT    PRIMARY KEY,
    schedule  TEXT    NOT NULL REFERENCES schedules ON DELETE CASCADE,
    number    BIGINT  NOT NULL,
    owner     TEXT    NOT NULL,
    due       BIGINT  NOT NULL, -- 0 if it was started by hand
    at        BIGINT  NOT NULL,
    chat      TEXT    REFERENCES chats ON DELETE CASCADE,
    skipped   TEXT    NOT NULL, -- why it has no chat
    times     BIGINT  NOT NULL DEFAULT 1,
    dismissed BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (schedule, number)
);
CREATE INDEX schedule_runs_by_chat ON schedule_runs (chat);
CREATE INDEX schedule_runs_in_inbox ON schedule_runs (owner, at) WHERE NOT dismissed;

-- The one service that web_search asks.
CREATE TABLE search_services (
    owner      TEXT PRIMARY KEY,
    service    TEXT NOT NULL,
    url        TEXT NOT NULL,
    sealed_key BYTEA
);

-- What is listed across chats: waiting cards, grants, connected folders and tools that are off.
CREATE TABLE listings (
    chat  TEXT   NOT NULL REFERENCES chats ON DELETE CASCADE,
    list  TEXT   NOT NULL,
    id    TEXT   NOT NULL,
    owner TEXT   NOT NULL,
    at    BIGINT NOT NULL,
    rank  BIGINT NOT NULL,
    line  TEXT   NOT NULL, -- a card's summary
    body  TEXT   NOT NULL,
    PRIMARY KEY (chat, list, id)
);
CREATE INDEX listings_by_owner ON listings (owner, list, at);

-- What models used, summed by the quarter of an hour.
CREATE TABLE usage (
    owner       TEXT   NOT NULL,
    at          BIGINT NOT NULL,
    model       TEXT   NOT NULL,
    input       BIGINT NOT NULL,
    cache_read  BIGINT NOT NULL,
    cache_write BIGINT NOT NULL,
    output      BIGINT NOT NULL,
    cost        DOUBLE PRECISION NOT NULL,
    unpriced    BIGINT NOT NULL,
    PRIMARY KEY (owner, at, model)
);

-- A reply in progress, or a call's progress, in the pieces in which it arrived.
CREATE TABLE drafts (
    chat      TEXT   NOT NULL REFERENCES chats ON DELETE CASCADE,
    intent    BIGINT NOT NULL,
    piece     BIGINT NOT NULL,
    owner     TEXT   NOT NULL,
    text      BYTEA  NOT NULL,
    reasoning BYTEA  NOT NULL,
    PRIMARY KEY (chat, intent, piece)
);

CREATE TABLE settings (
    owner TEXT NOT NULL,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (owner, name)
);

-- One row: which key seals this database's secrets, and where it is kept.
CREATE TABLE sealing_key (
    id          BIGINT PRIMARY KEY CHECK (id = 1),
    fingerprint TEXT   NOT NULL,
    store       TEXT   NOT NULL
);

CREATE TABLE providers (
    owner      TEXT NOT NULL,
    name       TEXT NOT NULL,
    format     TEXT NOT NULL, -- empty but for a custom endpoint
    base_url   TEXT NOT NULL, -- empty for a local server at its usual address
    sealed_key BYTEA,
    PRIMARY KEY (owner, name)
);

-- What was last learnt of a provider's models. It can always be fetched again.
CREATE TABLE model_listings (
    owner    TEXT   NOT NULL,
    provider TEXT   NOT NULL,
    base_url TEXT   NOT NULL,
    expires  BIGINT NOT NULL,
    models   TEXT   NOT NULL,
    PRIMARY KEY (owner, provider)
);

CREATE TABLE model_overrides (
    owner    TEXT NOT NULL,
    provider TEXT NOT NULL,
    name     TEXT NOT NULL,
    profile  TEXT NOT NULL,
    PRIMARY KEY (owner, provider, name)
);

CREATE TABLE mcp_servers (
    id             TEXT    PRIMARY KEY,
    owner          TEXT    NOT NULL,
    name           TEXT    NOT NULL,
    created        BIGINT  NOT NULL,
    enabled        BOOLEAN NOT NULL DEFAULT FALSE,
    -- A turn decides by these two whether to read the tools at all.
    tool_count     BIGINT  NOT NULL DEFAULT 0,
    tool_bytes     BIGINT  NOT NULL DEFAULT 0,
    changed        BIGINT  NOT NULL DEFAULT 0,
    verified       BIGINT  NOT NULL DEFAULT 0,
    revision       TEXT    NOT NULL DEFAULT '',
    audience       TEXT    NOT NULL DEFAULT '',
    config         TEXT    NOT NULL DEFAULT '{}',
    pin            TEXT    NOT NULL DEFAULT '',
    status         TEXT    NOT NULL DEFAULT '{}',
    stored_names   TEXT    NOT NULL DEFAULT '{}',
    sealed_secrets BYTEA,
    sealed_grant   BYTEA,
    UNIQUE (owner, name)
);

CREATE TABLE mcp_tools (
    server               TEXT   NOT NULL REFERENCES mcp_servers (id),
    owner                TEXT   NOT NULL,
    model_name           TEXT   NOT NULL,
    size                 BIGINT NOT NULL,
    name                 TEXT   NOT NULL,
    description          TEXT   NOT NULL,
    previous_description TEXT,
    input_schema         TEXT   NOT NULL,
    page                 TEXT   NOT NULL, -- the ui:// resource that shows its results, if any
    for_model           BOOLEAN NOT NULL,
    for_page            BOOLEAN NOT NULL,
    PRIMARY KEY (server, model_name)
);

-- The latest OAuth sign-in to each MCP server and API.
CREATE TABLE oauth_flows (
    subject TEXT   PRIMARY KEY,
    owner   TEXT   NOT NULL,
    state   TEXT   NOT NULL UNIQUE,
    expires BIGINT NOT NULL,            -- 0 once it has ended
    answer  TEXT   NOT NULL DEFAULT '', -- on its way to the process that waits for it
    failure TEXT   NOT NULL DEFAULT ''
);

CREATE TABLE rest_apis (
    id             TEXT    PRIMARY KEY,
    owner          TEXT    NOT NULL,
    name           TEXT    NOT NULL,
    created        BIGINT  NOT NULL,
    revision       TEXT    NOT NULL DEFAULT '',
    draft          BOOLEAN NOT NULL DEFAULT TRUE, -- the agent wrote it, and the user has yet to review it
    timeout_ms     BIGINT  NOT NULL DEFAULT 0,
    config         TEXT    NOT NULL DEFAULT '{}',
    digest         TEXT    NOT NULL DEFAULT '', -- of its operations and schemas
    about          TEXT    NOT NULL DEFAULT '{}',
    stored_names   TEXT    NOT NULL DEFAULT '{}',
    sealed_secrets BYTEA,
    sealed_grant   BYTEA,
    UNIQUE (owner, name)
);

-- A document is stored in parts, so that a call reads only those that it needs.
CREATE TABLE rest_operations (
    api        TEXT   NOT NULL REFERENCES rest_apis ON DELETE CASCADE,
    id         TEXT   NOT NULL,
    owner      TEXT   NOT NULL,
    rank       BIGINT NOT NULL,
    method     TEXT   NOT NULL,
    path       TEXT   NOT NULL,
    summary    TEXT   NOT NULL,
    keywords   TEXT   NOT NULL,
    definition TEXT   NOT NULL,
    PRIMARY KEY (api, id)
);

CREATE TABLE rest_schemas (
    api        TEXT NOT NULL REFERENCES rest_apis ON DELETE CASCADE,
    name       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (api, name)
);

-- What each frame's unguessable address shows.
CREATE TABLE frames (
    ticket  TEXT   PRIMARY KEY,
    owner   TEXT   NOT NULL,
    at      BIGINT NOT NULL,
    subject TEXT   NOT NULL
);
CREATE INDEX frames_by_owner ON frames (owner, at);

CREATE TABLE apps (
    id       TEXT   PRIMARY KEY,
    owner    TEXT   NOT NULL,
    revision BIGINT NOT NULL, -- the current one, which is the last
    updated  BIGINT NOT NULL
);
CREATE INDEX apps_by_owner ON apps (owner, updated);

CREATE TABLE app_shares (
    app      TEXT   NOT NULL REFERENCES apps ON DELETE CASCADE,
    audience TEXT   NOT NULL, -- 'user ID' or 'group NAME'
    owner    TEXT   NOT NULL,
    at       BIGINT NOT NULL,
    PRIMARY KEY (app, audience)
);
CREATE INDEX app_shares_by_audience ON app_shares (audience);

-- Here, in app_storage and in app_calls, the owner is whoever uses the app.
CREATE TABLE app_uses (
    app     TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    owner   TEXT NOT NULL,
    folders TEXT NOT NULL DEFAULT '{}', -- the path that each folder's name stands for on this machine
    granted TEXT NOT NULL DEFAULT '',   -- the access that they consented to
    removed BOOLEAN NOT NULL DEFAULT FALSE, -- from their library, though it is shared with them
    PRIMARY KEY (app, owner)
);

-- Rows are only ever added.
CREATE TABLE app_revisions (
    app      TEXT   NOT NULL REFERENCES apps ON DELETE CASCADE,
    number   BIGINT NOT NULL,
    owner    TEXT   NOT NULL,
    at       BIGINT NOT NULL,
    chat     TEXT   NOT NULL,
    note     TEXT   NOT NULL,
    manifest TEXT   NOT NULL,
    files    TEXT   NOT NULL, -- each path's hash
    PRIMARY KEY (app, number)
);

-- Revisions share the files that they have in common.
CREATE TABLE app_files (
    app     TEXT  NOT NULL REFERENCES apps ON DELETE CASCADE,
    hash    TEXT  NOT NULL,
    owner   TEXT  NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (app, hash)
);

CREATE TABLE app_storage (
    app   TEXT   NOT NULL REFERENCES apps ON DELETE CASCADE,
    name  BYTEA  NOT NULL,
    owner TEXT   NOT NULL,
    size  BIGINT NOT NULL,
    value BYTEA  NOT NULL,
    PRIMARY KEY (app, owner, name)
);

CREATE TABLE app_calls (
    app        TEXT    NOT NULL REFERENCES apps ON DELETE CASCADE,
    number     BIGINT  NOT NULL,
    owner      TEXT    NOT NULL,
    at         BIGINT  NOT NULL,
    revision   BIGINT  NOT NULL,
    connection TEXT    NOT NULL,
    operation  TEXT    NOT NULL,
    target     TEXT    NOT NULL,
    writes     BOOLEAN NOT NULL,
    outcome    TEXT    NOT NULL,
    status     BIGINT  NOT NULL,
    detail     TEXT    NOT NULL,
    PRIMARY KEY (app, owner, number)
);

-- What a call wrote over or removed in a folder.
CREATE TABLE app_old_files (
    app     TEXT   NOT NULL REFERENCES apps ON DELETE CASCADE,
    owner   TEXT   NOT NULL,
    number  BIGINT NOT NULL, -- the call's
    at      BIGINT NOT NULL,
    total   BIGINT NOT NULL, -- the bytes of this one and all before it
    folder  TEXT   NOT NULL,
    path    TEXT   NOT NULL,
    content BYTEA  NOT NULL,
    PRIMARY KEY (app, owner, number)
);

-- What a team's admins grant. The owner is the admin whose provider or connected app it names.
CREATE TABLE gateway_grants (
    id         TEXT   PRIMARY KEY,
    owner      TEXT   NOT NULL,
    kind       TEXT   NOT NULL, -- 'model' or 'api'
    name       TEXT   NOT NULL,
    audience   TEXT   NOT NULL, -- 'user ID', 'group NAME' or 'everyone'
    operations TEXT   NOT NULL,
    created    BIGINT NOT NULL  -- in microseconds, since the order chooses the default model
);
CREATE INDEX gateway_grants_by_audience ON gateway_grants (audience, kind);

-- What granted models used, as the server counted it, by the day in UTC.
CREATE TABLE gateway_usage (
    day         TEXT   NOT NULL,
    owner       TEXT   NOT NULL,
    model       TEXT   NOT NULL,
    requests    BIGINT NOT NULL,
    input       BIGINT NOT NULL,
    cache_read  BIGINT NOT NULL,
    cache_write BIGINT NOT NULL,
    output      BIGINT NOT NULL,
    cost        DOUBLE PRECISION NOT NULL,
    unpriced    BIGINT NOT NULL,
    PRIMARY KEY (day, owner, model)
);

-- On a person's own machine: their sign-in to an organisation's server, and the catalogue as it last came.
CREATE TABLE gateway_links (
    owner        TEXT   PRIMARY KEY,
    url          TEXT   NOT NULL,
    account      TEXT   NOT NULL,
    expires      BIGINT NOT NULL,
    sealed_token BYTEA  NOT NULL,
    models       TEXT   NOT NULL,
    apis         TEXT   NOT NULL
);

CREATE TABLE audit (
    id      TEXT   PRIMARY KEY, -- sorts as time does
    at      BIGINT NOT NULL,
    owner   TEXT   NOT NULL,    -- who acted
    actor   TEXT   NOT NULL,    -- their address at the time
    action  TEXT   NOT NULL,
    target  TEXT   NOT NULL,
    outcome TEXT   NOT NULL,
    detail  TEXT   NOT NULL
);
CREATE INDEX audit_by_owner ON audit (owner, id);
CREATE INDEX audit_by_actor ON audit (actor, id);
CREATE INDEX audit_by_action ON audit (action, id);

-- The people of a team's server. An id is the owner of its user's rows. The operator has no row.
CREATE TABLE users (
    id         TEXT    PRIMARY KEY,
    email      TEXT    NOT NULL UNIQUE, -- in lower case
    name       TEXT    NOT NULL,
    issuer     TEXT,                    -- with subject, who they are to the identity provider
    subject    TEXT,
    member_of  TEXT    NOT NULL,        -- their groups
    invited    BOOLEAN NOT NULL,        -- an admin added them, so they may sign in whatever the server's settings say
    promoted   BOOLEAN NOT NULL,        -- an admin made them an admin
    designated BOOLEAN NOT NULL,        -- the server's settings did, when they last signed in
    disabled   BOOLEAN NOT NULL,
    vouched    BIGINT  NOT NULL DEFAULT 0, -- when the identity provider last did
    created    BIGINT  NOT NULL,
    UNIQUE (issuer, subject)
);

CREATE TABLE tokens (
    id      TEXT    PRIMARY KEY,
    owner   TEXT    NOT NULL,
    hash    TEXT    NOT NULL UNIQUE,
    name    TEXT    NOT NULL,
    scope   TEXT    NOT NULL,
    browser BOOLEAN NOT NULL,
    parent  TEXT    REFERENCES tokens ON DELETE CASCADE, -- the token that made it, and that it can't outlive
    created BIGINT  NOT NULL,
    expires BIGINT  NOT NULL
);
CREATE INDEX tokens_by_owner ON tokens (owner, created);
CREATE INDEX tokens_by_parent ON tokens (parent);

-- What a one-time code stands for: a sign-in link, or a visit to the identity provider.
CREATE TABLE sign_in_codes (
    hash    TEXT   PRIMARY KEY,
    expires BIGINT NOT NULL,
    body    TEXT   NOT NULL
);
CREATE INDEX sign_in_codes_by_expiry ON sign_in_codes (expires);

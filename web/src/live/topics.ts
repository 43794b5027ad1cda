import type * as wire from "../api/schema.gen";
import type { LiveEvent, Topic } from "./events";
import { applyToSession, startSession } from "./session";

function topic<Snapshot, State>(
  name: string,
  start: (snapshot: Snapshot, seq: number) => State,
  apply: (state: State, event: LiveEvent) => State,
): Topic<State> {
  return { name, start: (snapshot, seq) => start(snapshot as Snapshot, seq), apply };
}

/** The list without what has the given keys, and with the items in place of any that share theirs. */
function merge<T, Key>(list: T[], keyOf: (item: T) => Key, items: T[], gone: Key[] = []): T[] {
  const byKey = new Map([...list, ...items].map((item) => [keyOf(item), item]));
  for (const key of gone) byKey.delete(key);
  return [...byKey.values()];
}

const idOf = ({ id }: { id: string }) => id;

interface AppState extends wire.AppSnapshot {
  revisions: Record<wire.AppChanged["subject"], number>;
}

function applyToApp(app: AppState, { type, data, seq }: LiveEvent): AppState {
  if (type === "organization.updated") return { ...app, organizations: merge(app.organizations, idOf, [data]) };
  if (type === "app.changed") return { ...app, revisions: { ...app.revisions, [data.subject]: seq } };
  return app;
}

export interface OrganizationState extends wire.OrganizationSnapshot {
  /** Changes whenever a task comes to rest, which is when it may have become unread. */
  newsRevision: number;
  revision: number;
}

function applyToOrganization(before: OrganizationState, { type, data, seq }: LiveEvent): OrganizationState {
  const state = { ...before, revision: seq };
  switch (type) {
    case "organization.updated":
      return { ...state, ...data };
    case "repository.summary":
      return { ...state, repositories: merge(state.repositories, idOf, [data]) };
    case "repository.removed":
      return { ...state, repositories: merge(state.repositories, idOf, [], [data.id]) };
    case "task.summary":
      return {
        ...state,
        tasks: merge(state.tasks, idOf, [data], data.status === "archived" ? [data.id] : []),
        newsRevision: ["ready", "waiting", "failed"].includes(data.status) ? seq : state.newsRevision,
      };
    case "task.moved":
    case "task.deleted":
      return { ...state, tasks: merge(state.tasks, idOf, [], [data.id]) };
    default:
      return before;
  }
}

export type RepositoryState = wire.RepositorySnapshot & { removed?: boolean };

function applyToRepository(state: RepositoryState, { type, data }: LiveEvent): RepositoryState {
  switch (type) {
    case "repository.updated":
      return { ...state, ...data, removed: false };
    case "branches.changed":
      return { ...state, branches: merge(state.branches, (branch) => branch.name, data.updated, data.deleted) };
    case "pull-requests.changed":
      return { ...state, pullRequests: merge(state.pullRequests, (pull) => pull.number, data.updated, data.closed) };
    case "repository.removed":
      return { ...state, removed: true };
    default:
      return state;
  }
}

export interface TaskState {
  task: wire.Task;
  deleted?: boolean;
  diffRevision: number;
  /** The setup's output since the snapshot of that seq. What came before is read from the API. */
  setup: { since: number; parts: wire.SetupOutput[] };
}

function applyToTask(state: TaskState, { type, data, seq }: LiveEvent): TaskState {
  switch (type) {
    case "task.updated":
      return { ...state, task: data };
    case "task.deleted":
      return { ...state, deleted: true };
    case "diff.updated":
      return { ...state, diffRevision: seq };
    case "setup.output":
      return { ...state, setup: { ...state.setup, parts: [...state.setup.parts.filter((part) => part.attempt === data.attempt), data] } };
    default:
      return state;
  }
}

function applyToSandbox(state: wire.SandboxSnapshot, { type, data }: LiveEvent): wire.SandboxSnapshot {
  if (type === "sandbox.activity") return { ...state, ...data };
  if (type !== "sandbox.updated") return state;
  const { terminals, processes, ports } = data.status === "running" ? state : { terminals: [], processes: [], ports: [] };
  return { ...data, terminals, processes, ports };
}

const applyToPresence = (state: wire.Presence, { type, data }: LiveEvent) => (type === "presence.updated" ? data : state);

const keptHistory = 1000;

function applyToHistory(state: wire.HistorySnapshot, { type, data }: LiveEvent): wire.HistorySnapshot {
  return type === "history.appended" ? { entries: [...state.entries.slice(1 - keptHistory), data] } : state;
}

const asItIs = <T>(snapshot: T) => snapshot;

export const topics = {
  app: topic(
    "app",
    (app: wire.AppSnapshot, seq): AppState => ({ ...app, revisions: { settings: seq, deliveries: seq, access: seq } }),
    applyToApp,
  ),
  /** Its state is the revision of the user's read marks. */
  user: (id: string) =>
    topic(
      `user:${id}`,
      (_: wire.User, seq) => seq,
      (revision, event) => (event.type === "marks.changed" ? event.seq : revision),
    ),
  organization: (id: string) =>
    topic(
      `organization:${id}`,
      (snapshot: wire.OrganizationSnapshot, seq): OrganizationState => ({ ...snapshot, newsRevision: seq, revision: seq }),
      applyToOrganization,
    ),
  history: (id: string) => topic(`history:${id}`, asItIs<wire.HistorySnapshot>, applyToHistory),
  /** Its state is the revision of the organization's usage and budgets. */
  usage: (id: string) =>
    topic(
      `usage:${id}`,
      (_: wire.UsageChanged, seq) => seq,
      (_, event) => event.seq,
    ),
  repository: (id: string) => topic(`repository:${id}`, asItIs<RepositoryState>, applyToRepository),
  /** Its state is the revision of the repository's schedules. */
  schedules: (id: string) =>
    topic(
      `schedules:${id}`,
      (_: wire.SchedulesChanged, seq) => seq,
      (_, event) => event.seq,
    ),
  task: (id: string) =>
    topic(`task:${id}`, (task: wire.Task, seq): TaskState => ({ task, diffRevision: seq, setup: { since: seq, parts: [] } }), applyToTask),
  presence: (id: string) => ({ ...topic(`presence:${id}`, asItIs<wire.Presence>, applyToPresence), seen: true }),
  session: (id: string) => topic(`session:${id}`, startSession, applyToSession),
  sandbox: (id: string) => topic(`sandbox:${id}`, asItIs<wire.SandboxSnapshot>, applyToSandbox),
};

import { expect, test } from "vitest";
import type { SessionSnapshot } from "../api/schema.gen";
import type { LiveEvent } from "../live/events";
import { applyToSession, type SessionState, startSession, withOlder } from "../live/session";
import { type Row, rowsOf, splitAttachments, splitOutput } from "./rows";

type Told = [type: LiveEvent["type"], data: object];

const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: 0 };
const empty: SessionSnapshot = {
  id: "s",
  taskId: "t",
  title: "",
  status: "running",
  agent: "foundry",
  model: "",
  usage,
  items: [],
  queue: [],
};

const events = (story: Told[], first = 1) =>
  story.map(([type, data], index) => ({ topic: "", time: "2026-01-01T00:00:00Z", seq: first + index, type, data }) as LiveEvent);
const after = (...story: Told[]) => events(story).reduce(applyToSession, startSession(empty));

function line(row: Row): string {
  if (row.kind === "user") return `> ${row.message.text}`;
  if (row.kind === "assistant") return row.state ? `${row.text} (${row.state})` : row.text;
  if (row.kind === "tool") return `${row.call.name}: ${row.result?.output ?? "…"}`;
  if (row.kind === "stage") return `# ${row.name}`;
  if (row.kind === "turn") return `turn ${row.turn.turn}${row.undone ? " undone" : ""}`;
  return row.kind;
}
const lines = ({ items, queue }: SessionState) => rowsOf(items, queue).map(line);

const said = (id: string): Told => ["message.user", { id, text: id, mode: "steer", by: {} }];
const read = (id: string): Told => ["message.read", { ids: [id] }];
const piece = (text: string): Told => ["message.delta", { text }];
const reply = (text: string): Told => ["message.assistant", { text }];
const ended = (turn: number): Told => ["turn.finished", { turn, outcome: "completed", usage }];
const rewound = (turn: number): Told => ["notice", { kind: "rewound", turn, text: "" }];

test("a message stands where the agent has read it, and until then in the queue", () => {
  const state = after(said("a"), read("a"), said("b"), said("c"), said("d"), reply("one"), ["message.withdrawn", { id: "c" }], read("b"));
  expect(lines(state)).toEqual(["> a", "one", "> b"]);
  expect(state.queue.map(({ id }) => id)).toEqual(["d"]);
});

test("a stage's prompt is in no queue, and stands below the stage's heading, ahead of what has waited", () => {
  const prompt: Told = ["message.user", { id: "p", text: "Build.", mode: "steer", by: {}, stage: "build" }];
  const begun: Told[] = [said("a"), prompt, ["turn.started", { turn: 1, stage: "build" }]];
  expect(lines(after(...begun))).toEqual(["# build"]);
  expect(after(...begun).queue.map(({ id }) => id)).toEqual(["a"]);
  const state = after(...begun, ["message.read", { ids: ["p", "a"] }], ended(1), ["turn.started", { turn: 2 }]);
  expect(lines(state)).toEqual(["# build", "prompt", "> a", "turn 1"]);
});

test("a reply's pieces give way to the whole, are dropped by a reset, and stay if the turn is cut off", () => {
  expect(after(piece("He"), said("a"), piece("llo")).reply).toBe("Hello");
  const state = after(piece("lost"), ["message.reset", { reason: "" }], piece("Hi"), reply("Hi"), piece("and th"), ended(1));
  expect(lines(state)).toEqual(["notice", "Hi", "and th (cut-off)", "turn 1"]);
  expect(state.reply).toBe("");
});

test("a snapshot in mid-reply goes on with the pieces that follow", () => {
  const state = startSession({ ...empty, items: events([reply("one"), piece("tw")]) });
  expect(events([piece("o")], 3).reduce(applyToSession, state).reply).toBe("two");
});

test("subagents that use the same call id keep their own results", () => {
  const of = (subagent: number) => ({ callId: "c", parentCallId: "p", subagent, name: "grep" });
  expect(lines(after(["tool.started", of(1)], ["tool.started", of(2)], ["tool.finished", { ...of(1), output: "x" }]))).toEqual([
    "grep: x",
    "grep: …",
  ]);
});

test("an older page joins a call to its result, unless a snapshot has come meanwhile", () => {
  const state = startSession({ ...empty, older: 2, items: events([["tool.finished", { callId: "c", output: "x" }]], 2) });
  const page = { items: events([["tool.started", { callId: "c", name: "shell" }]]) };
  expect(lines(state)).toEqual([]);
  expect(lines(withOlder(state, 2, page))).toEqual(["shell: x"]);
  expect(withOlder(state, 9, page)).toBe(state);
});

test("a rewind undoes the later turns, and undoing it brings them back", () => {
  const turns = (...story: Told[]) => lines(after(...story)).filter((text) => text !== "notice");
  const story = [ended(1), ended(2), rewound(1), ended(3)];
  expect(turns(...story)).toEqual(["turn 1", "turn 2 undone", "turn 3"]);
  expect(turns(...story, rewound(2))).toEqual(["turn 1", "turn 2", "turn 3 undone"]);
});

test("only the lines that end a message are its attachments", () => {
  const blob = `blob://sha256/${"a".repeat(64)}`;
  const text = `Attached "no": ${blob}\nSee`;
  expect(splitAttachments(`${text}\n\nAttached "a \\"b\\".png": ${blob}\nAttached "说明": ${blob}`)).toEqual({
    text,
    attachments: [
      { name: 'a "b".png', blob },
      { name: "说明", blob },
    ],
  });
});

test("the fence that ends a notice is a command's output", () => {
  const text = "The command `make` failed. Its output ends:";
  const output = "one\n\n```text\ntwo\n```";
  const fence = "````";
  expect(splitOutput(`${text}\n\n${fence}text\n${output}\n${fence}`)).toEqual({ text, output });
  expect(splitOutput(text)).toEqual({ text });
});

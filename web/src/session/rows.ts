import type * as wire from "../api/schema.gen";
import type { LiveEvent } from "../live/events";

type Content =
  | { kind: "user"; message: Pick<wire.UserMessage, "text" | "by" | "blob" | "cause">; time: string }
  | { kind: "stage"; name: string; time: string }
  | { kind: "prompt"; message: wire.UserMessage }
  | { kind: "assistant"; text: string; state?: "streaming" | "cut-off" }
  | { kind: "reasoning"; text: string }
  | { kind: "tool"; call: wire.ToolStarted; result?: wire.ToolFinished }
  | { kind: "question"; question: wire.Question; answer?: wire.Answer }
  | { kind: "notice"; notice: wire.Notice }
  | { kind: "turn"; turn: wire.TurnFinished; ms?: number; undone: boolean };

/** What the transcript shows on one line or in one block. Its key stays the same as events come and older pages are loaded. */
export type Row = Content & { key: string };

export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;

/** Calls that are shown as what they bring about. */
const shownOtherwise = ["ask_user", "update_plan"];

/** The turns that a rewind has taken out of the conversation, and no later one has brought back. */
function undoneTurns(items: LiveEvent[]): Set<number> {
  const parents = new Map<number, number>();
  let head: number | undefined;
  for (const { type, data } of items) {
    if (type === "turn.finished") {
      parents.set(data.turn, head ?? data.turn - 1);
      head = data.turn;
    } else if (type === "notice" && data.kind === "rewound") {
      head = data.turn ?? 0;
    }
  }
  const undone = new Set(parents.keys());
  while (head !== undefined && undone.delete(head)) head = parents.get(head);
  return undone;
}

/** Turns events into rows. A message stands where the agent has read it, and one that is still queued or withdrawn has no row. */
export function rowsOf(items: LiveEvent[], queue: wire.QueuedMessage[]): Row[] {
  const elsewhere = new Set(queue.map(({ id }) => id));
  for (const { type, data } of items) {
    if (type === "message.read") for (const id of data.ids) elsewhere.add(id);
    if (type === "message.withdrawn") elsewhere.add(data.id);
  }
  const undone = undoneTurns(items);
  const messages = new Map<string, Row>();
  const calls = new Map<string, RowOf<"tool">>();
  const questions = new Map<string, RowOf<"question">>();
  const callKey = (call: wire.ToolStarted | wire.ToolFinished) => `${call.parentCallId} ${call.subagent} ${call.callId}`;
  const rows: Row[] = [];
  let started: number | undefined;

  for (const { type, data, seq, time } of items) {
    const key = `${seq} ${type}`;
    switch (type) {
      case "message.user": {
        const row: Row = data.stage ? { key: data.id, kind: "prompt", message: data } : { key: data.id, kind: "user", message: data, time };
        if (data.stage || elsewhere.has(data.id)) messages.set(data.id, row);
        else rows.push(row);
        break;
      }
      case "message.read":
        rows.push(...data.ids.flatMap((id) => messages.get(id) ?? []));
        break;
      case "message.assistant":
      case "message.delta":
        if (data.text.trim())
          rows.push({ key, kind: "assistant", text: data.text, state: type === "message.delta" ? "cut-off" : undefined });
        break;
      case "message.reasoning":
        rows.push({ key, kind: "reasoning", text: data.text });
        break;
      case "message.reset":
        rows.push({ key, kind: "notice", notice: { kind: "reset", text: `The reply started over: ${data.reason}` } });
        break;
      case "tool.started": {
        const row: Row = { key, kind: "tool", call: data };
        calls.set(callKey(data), row);
        if (!shownOtherwise.includes(data.name)) rows.push(row);
        break;
      }
      case "tool.finished": {
        const row = calls.get(callKey(data));
        if (row) row.result = data;
        break;
      }
      case "question.asked":
        questions.set(data.id, { key, kind: "question", question: data });
        break;
      case "question.answered":
      case "question.dropped": {
        const row = questions.get(data.questionId);
        if (row) rows.push({ ...row, answer: type === "question.answered" ? data : undefined });
        break;
      }
      case "notice":
        rows.push({ key, kind: "notice", notice: data });
        break;
      case "turn.started":
        started = Date.parse(time);
        if (data.stage) rows.push({ key, kind: "stage", name: data.stage, time });
        break;
      case "turn.finished":
        rows.push({ key, kind: "turn", turn: data, ms: started && Date.parse(time) - started, undone: undone.has(data.turn) });
        break;
    }
  }
  return rows;
}

const glimpseLength = 160;

/** The start of a text, on one line. */
export const glimpseOf = (text: string) =>
  text
    .slice(0, 10 * glimpseLength)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, glimpseLength);

const attachmentLine = /\nAttached ("(?:[^"\\\n]|\\.)*"): (blob:\/\/sha256\/[0-9a-f]{64})$/;

/** Parts a message into what the person wrote and the files that the server has listed below it. */
export function splitAttachments(message: string): { text: string; attachments: wire.Attachment[] } {
  const attachments: wire.Attachment[] = [];
  let text = message;
  for (let line = attachmentLine.exec(text); line; line = attachmentLine.exec(text)) {
    const [, quoted = "", blob = ""] = line;
    attachments.unshift({ name: quoted.slice(1, -1).replace(/\\(["\\])/g, "$1"), blob });
    text = text.slice(0, line.index);
  }
  return { text: text.trimEnd(), attachments };
}

/** A notice may end with what a command has printed, in a code fence for the agent's sake. */
export function splitOutput(notice: string): { text: string; output?: string } {
  const fenced = /\n\n(`{3,})text\n(.*)\n\1$/s.exec(notice);
  return fenced ? { text: notice.slice(0, fenced.index), output: fenced[2] } : { text: notice };
}

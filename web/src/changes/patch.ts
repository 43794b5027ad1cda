import type { FileDiffMetadata, SelectedLineRange } from "@pierre/diffs";
import type { ChangedFile } from "../api/schema.gen";
import type { Comment } from "./comments";

const maxQuotedLines = 20;
const maxQuotedLength = 300;

const asQuoted = (line: string) => line.trimEnd().slice(0, maxQuotedLength);

/** The text of a line on one side, if the diff has it. */
function lineAt(diff: FileDiffMetadata, side: Comment["side"], number: number): string | undefined {
  const added = side === "additions";
  const lines = added ? diff.additionLines : diff.deletionLines;
  if (!diff.isPartial) return lines[number - 1];
  for (const hunk of diff.hunks) {
    const within = number - (added ? hunk.additionStart : hunk.deletionStart);
    if (within >= 0 && within < (added ? hunk.additionCount : hunk.deletionCount)) {
      return lines[within + (added ? hunk.additionLineIndex : hunk.deletionLineIndex)];
    }
  }
  return undefined;
}

/** Where a comment on some selected lines goes. A selection across both sides counts by its last line. */
export function commentOn(diff: FileDiffMetadata, range: SelectedLineRange): Pick<Comment, "side" | "start" | "end" | "quote"> {
  const side = range.endSide ?? range.side ?? "additions";
  const first = side === (range.side ?? side) ? range.start : range.end;
  const [start, end] = [Math.min(first, range.end), Math.max(first, range.end)];
  const lines = Array.from({ length: Math.min(end - start + 1, maxQuotedLines) }, (_, index) => lineAt(diff, side, start + index));
  return { side, start, end, quote: lines.flatMap((line) => (line === undefined ? [] : asQuoted(line))).join("\n") };
}

/** The line that a comment stands below, now that the file may have changed: the nearest that ends what it quotes. It is 0 if the diff shows none. */
export function lineOf(diff: FileDiffMetadata, { side, start, end, quote }: Comment): number {
  const quoted = quote.split("\n");
  const standsAt = (first: number) =>
    lineAt(diff, side, first + end - start) !== undefined &&
    quoted.every((line, index) => line === asQuoted(lineAt(diff, side, first + index) ?? ""));
  if (standsAt(start)) return end;
  if (quote.trim() === "") return 0;
  const shown = diff.hunks.flatMap((hunk) => {
    const [first, length] = side === "additions" ? [hunk.additionStart, hunk.additionCount] : [hunk.deletionStart, hunk.deletionCount];
    return Array.from({ length }, (_, index) => first + index);
  });
  const [nearest] = shown.filter(standsAt).sort((a, b) => Math.abs(a - start) - Math.abs(b - start));
  return nearest === undefined ? 0 : nearest + end - start;
}

/** A comment with the numbers that its lines have in a diff. It keeps its own if the diff does not show them. */
export function moved(diff: FileDiffMetadata, comment: Comment): Comment {
  const end = lineOf(diff, comment) || comment.end;
  return { ...comment, start: comment.start + end - comment.end, end };
}

/** How some lines end, if they agree. */
function endingOf(lines: string[]): string | undefined {
  const endings = new Set(lines.filter((line) => line.endsWith("\n")).map((line) => (line.endsWith("\r\n") ? "CRLF" : "LF")));
  return endings.size === 1 ? [...endings][0] : undefined;
}

const symlinkMode = "120000";

/** What there is to say about a file that its lines do not show. */
export function remarksOn({ mode, prevMode, additionLines, deletionLines }: FileDiffMetadata): string[] {
  const remarks: string[] = [];
  if (mode === symlinkMode) remarks.push("symbolic link");
  else if (prevMode && mode !== prevMode) remarks.push(`${prevMode} → ${mode}`);
  const [before, after] = [endingOf(deletionLines), endingOf(additionLines)];
  if (before && after && before !== after) remarks.push(`${before} → ${after}`);
  return remarks;
}

/** What has happened to a file whose diff has no lines. */
export function describeUnchanged({ status }: ChangedFile, diff: FileDiffMetadata | undefined): string {
  if (status === "renamed") return "Renamed, with the same content.";
  if (status === "modified") return diff?.prevMode ? "Only its mode has changed." : "No line has changed.";
  return `An empty file, which is ${status}.`;
}

import type { Automation, MergeOptions, Overlap, PullRequest, Verification } from "../api/schema.gen";
import { formatCount } from "../lib/format";

export type Source = Automation["checkAttemptsSource"];

/** Whose switches are shown. */
export type Level = Exclude<Source, "default">;

export const shortCommit = (commit: string) => commit.slice(0, 7);

export function sourceWords(source: Source, level: Level): string {
  if (source === "default") return "Default";
  return source === level ? `Set for this ${level}` : "From the repository";
}

interface Verdict {
  passed: boolean;
  words: string;
  /** The head of the pull request, if that is not the commit that was verified. */
  supersededBy?: string;
}

export function verdictOf({ exitCode, error, commit }: Verification, pull: Pick<PullRequest, "headSha"> | null): Verdict {
  return {
    passed: exitCode === 0 && !error,
    words: error ? "no result" : `exit code ${exitCode}`,
    supersededBy: pull && pull.headSha !== commit ? pull.headSha : undefined,
  };
}

/** Why the head that a person has seen cannot be merged, if that is known. */
export function obstacleTo(seen: string, { headSha, blocker }: MergeOptions): string | undefined {
  if (headSha === seen) return blocker;
  return `The branch has moved on to \`${shortCommit(headSha)}\`. Close this, and look at what has changed before you merge.`;
}

const namedFiles = 3;

export function sharedFiles({ files, count }: Overlap): string {
  const named = files.slice(0, namedFiles);
  return named.join(", ") + (count > named.length ? ` and ${formatCount(count - named.length)} more` : "");
}

/** Whether there is an overlap that the user has not dismissed. One that ends does not bring the others back. */
export const hasNewOverlap = (overlaps: Overlap[], dismissed: string[]) => overlaps.some(({ taskId }) => !dismissed.includes(taskId));

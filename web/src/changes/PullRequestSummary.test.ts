import { expect, test } from "vitest";
import type { PullRequest } from "../api/schema.gen";
import { PullChecks } from "./PullRequestSummary";

test("checks of one name from two workflows are rows of their own", () => {
  const items = [
    { kind: "run", name: "build", state: "pending" },
    { kind: "run", name: "build", state: "failure" },
  ];
  const rows = PullChecks({ pull: { checks: { items } } as PullRequest });
  expect(new Set(rows.map(({ key }) => key)).size).toBe(2);
});

import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Download, History as HistoryIcon } from "lucide-react";
import { useMemo, useState } from "react";
import { api, bodyOf } from "../api/client";
import { useMe } from "../api/me";
import type { HistoryEntry } from "../api/schema.gen";
import { topics } from "../live/topics";
import { useSubscription } from "../live/useSubscription";
import { toRepository, toTask } from "../shell/links";
import { shortName, useOrganization } from "../shell/organization";
import { PageBar } from "../shell/Shell";
import { Button } from "../ui/Button";
import { Select } from "../ui/fields";
import { Menu, MenuLink } from "../ui/Menu";
import { Empty, Loaded } from "../ui/states";
import { Age, AuthorName } from "../ui/text";
import { VirtualList } from "../ui/VirtualList";
import "./pages.css";

const deeds: Record<string, string> = {
  "repository.add": "added",
  "repository.remove": "removed",
  "repository.sync": "synced",
  "repository.grant": "granted a repository to",
  "repository.revoke": "ended a grant of",
  "repository.allow": "allowed a host for",
  "repository.disallow": "took back a host of",
  "repository.sandbox-provider": "chose the sandbox provider of",
  "repository.automation": "switched the automation of",
  "repository.try-setup": "tried a setup on",
  "repository.rename": "saw a new name for",
  "repository.transfer": "saw the transfer of",
  "repository.unreachable": "lost access to",
  "repository.reachable": "regained access to",
  "secret.set": "set a secret of",
  "secret.remove": "removed a secret of",
  "schedule.add": "added a schedule to",
  "schedule.remove": "removed a schedule of",
  "schedule.start": "started on schedule",
  "schedule.skip": "skipped a scheduled task in",
  "schedule.refuse": "could not start a scheduled task in",
  "organization.add-all": "added all repositories",
  "organization.admit": "admitted the organization",
  "organization.dismiss": "dismissed the organization",
  "installation.change": "saw the App's installation change",
  "member.set-role": "changed a role",
  "token.create": "created a token",
  "budget.set": "set a budget",
  "budget.clear": "cleared a budget",
  "token.revoke": "revoked a token",
  "sign-in.link": "made a sign-in link",
  "sign-in.browser": "signed a browser in",
  "sign-in.github": "signed in with GitHub",
  "sign-in.cli": "signed a command line in",
  "sign-in.end": "ended a sign-in",
  "node.drain": "began to drain a node",
  "node.cancel-drain": "cancelled the drain of a node",
  "settings.save": "changed the server's settings",
  "announcement.test": "sent a test announcement",
  "delivery.replay": "replayed a delivery",
  "task.create": "created",
  "task.fork": "made the fork",
  "task.refresh-diff": "refreshed the diff of",
  "task.retry": "retried",
  "task.exec": "ran a command in",
  "task.publish": "published",
  "task.push": "pushed",
  "task.merge": "merged the pull request of",
  "task.draft": "made a draft of the pull request of",
  "task.ready": "marked as ready the pull request of",
  "task.cancel-publish": "cancelled the publication of",
  "task.verify": "ran the verify command in",
  "task.cancel-verify": "cancelled the verification of",
  "task.keep": "kept",
  "task.archive": "archived",
  "task.unarchive": "unarchived",
  "task.delete": "deleted",
  "task.suspend": "suspended",
  "task.rewind": "rewound",
  "task.revert": "reverted a file in",
  "task.update": "merged the base into",
  "task.rename-branch": "renamed the branch of",
  "task.automation": "switched the automation of",
  "task.upkeep": "called for work in",
  "task.refuse": "got no task in",
  "task.ask": "asked about",
  "session.send": "sent a message in",
  "session.stop": "stopped the agent in",
  "session.add": "added a session to",
  "session.close": "closed a session of",
  "session.reopen": "reopened a session of",
  "session.answer": "answered a question in",
  "session.approve": "approved a call in",
  "session.deny": "denied a call in",
  "session.withdraw": "withdrew a message in",
  "session.pair": "began pairing in",
  "session.unpair": "ended pairing in",
  "session.update": "changed a session of",
  "terminal.open": "opened a terminal in",
  "terminal.attach": "joined a terminal in",
  "terminal.close": "closed a terminal in",
  "process.end": "ended a process in",
  "port.forward": "forwarded a port of",
  "port.preview": "made a preview of",
  "pull-request.open": "saw a pull request opened for",
  "pull-request.merge": "saw a pull request merged for",
  "pull-request.close": "saw a pull request closed for",
};

/** In place of a repository, this chooses what belongs to no organization. */
const server = "server";

const formats = [
  ["csv", "CSV, for a spreadsheet"],
  ["jsonl", "JSON Lines"],
] as const;

function Export({ filter }: { filter: Record<string, string | boolean | undefined> }) {
  const given = Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return (
    <Menu trigger={<Button icon={Download}>Export</Button>}>
      {formats.map(([format, label]) => (
        <MenuLink key={format}>
          <a href={`/v1/history/export?${new URLSearchParams([...given, ["format", format]])}`} download>
            {label}
          </a>
        </MenuLink>
      ))}
    </Menu>
  );
}

const keyOf = ({ number }: HistoryEntry) => String(number);
const estimate = () => 42;

export function History() {
  const { id, repositories } = useOrganization();
  const [repository, setRepository] = useState("");
  const { owner } = useMe();
  const filter = repository === server ? { server: true } : { organization: id, repository: repository || undefined };
  const live = useSubscription(topics.history(id));
  // The pages are read once the subscription is there, and again if it has moved past them, so that the two leave no gap.
  const oldestLive = live.data?.entries[0]?.number ?? 0;
  const pages = useInfiniteQuery({
    queryKey: ["history", id, repository, oldestLive],
    queryFn: ({ pageParam: cursor }) => bodyOf(api.GET("/v1/history", { params: { query: { ...filter, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    enabled: live.data !== undefined,
  });
  const entries = useMemo(() => {
    const read = pages.data?.pages.flatMap((page) => page.entries);
    const newer = live.data?.entries.filter(
      (entry) => entry.number > (read?.[0]?.number ?? 0) && (!repository || entry.repositoryId === repository),
    );
    return read && newer?.toReversed().concat(read);
  }, [pages.data, live.data, repository]);

  return (
    <>
      <PageBar title="History">
        <span className="grow" />
        <Select
          quiet
          aria-label="Repository"
          options={[
            ["", "All repositories"],
            ...repositories.map((one) => [one.id, shortName(one)] as const),
            ...(owner ? [[server, "This server"] as const] : []),
          ]}
          value={repository}
          onChange={setRepository}
        />
        <Export filter={filter} />
      </PageBar>
      <Loaded what="the history" source={live.error ? { ...live, data: entries } : { ...pages, data: entries }}>
        {(found) =>
          found.length === 0 ? (
            <Empty icon={HistoryIcon} title="Nothing has happened yet">
              Who did what, and when, is recorded here.
            </Empty>
          ) : (
            <VirtualList
              label="History"
              items={found}
              keyOf={keyOf}
              estimate={estimate}
              onNearEnd={pages.hasNextPage && !pages.isFetching ? pages.fetchNextPage : undefined}
            >
              {(entry) => <Entry entry={entry} />}
            </VirtualList>
          )
        }
      </Loaded>
    </>
  );
}

function Entry({ entry: { organizationId, by, action, taskId, repositoryId, branch, detail, time } }: { entry: HistoryEntry }) {
  const { tasks, repositories } = useOrganization();
  const title = tasks.find(({ id }) => id === taskId)?.title ?? branch ?? "a task";
  const repository = repositories.find(({ id }) => id === repositoryId);
  // The detail may only repeat a name, or be an id that means nothing to a reader.
  const more = detail
    ?.replace(title, "")
    .replace(repository?.fullName ?? "", "")
    .replace(/^repo_\d+$/, (other) => repositories.find(({ id }) => id === other)?.fullName ?? "")
    .replace(/^(term|message|session|question|token)_[a-z0-9]+(: |$)/, "")
    .trim();
  return (
    <div className="list-row deed">
      <p className="grow muted">
        <strong>
          <AuthorName by={by} />
        </strong>{" "}
        {deeds[action] ?? action} {taskId && <Link {...toTask({ organizationId, id: taskId })}>{title}</Link>}
        {!taskId && repository && <Link {...toRepository(organizationId, repository.id)}>{shortName(repository)}</Link>}
        {more && <bdi className="small"> · {more}</bdi>}
      </p>
      <Age time={time} />
    </div>
  );
}

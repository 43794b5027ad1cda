import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { getRouteApi, Link, useRouter } from "@tanstack/react-router";
import { List, Search } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { api, bodyOf } from "../api/client";
import type { TaskSummary } from "../api/schema.gen";
import { toTask } from "../shell/links";
import { shortName, useOrganization } from "../shell/organization";
import { PageBar } from "../shell/Shell";
import { Input, Select } from "../ui/fields";
import { Empty, Loaded } from "../ui/states";
import { taskLook } from "../ui/status";
import { VirtualList } from "../ui/VirtualList";
import { TaskLine } from "./TaskLine";
import "./pages.css";

const route = getRouteApi("/organizations/$organization/tasks");
const statuses = ["waiting", "running", "ready", "failed", "pending", "provisioning", "archived"] as const;
const keyOf = ({ id }: TaskSummary) => id;
const estimate = () => 42;

/** Searches the server, which also has the archived tasks and those that the organization's topic leaves out. */
export function AllTasks() {
  const organization = useOrganization();
  const filter = route.useSearch();
  const navigate = route.useNavigate();
  const [search, setSearch] = useState(filter.search ?? "");
  // Typing replaces the address, which lags behind the field. Any other way to an address brings its own words.
  const { history } = useRouter();
  useEffect(
    () =>
      history.subscribe(
        ({ action, location }) => action.type !== "REPLACE" && setSearch(new URLSearchParams(location.search).get("search") ?? ""),
      ),
    [history],
  );
  const change = (changes: typeof filter) => navigate({ search: { ...filter, ...changes }, replace: true });
  const status = statuses.find((one) => one === filter.status);

  // The live summaries keep the rows fresh. The list is read again only when tasks join or leave it.
  const members = organization.tasks.filter((task) => !status || task.status === status);
  const pages = useInfiniteQuery({
    queryKey: ["tasks", organization.id, filter, members.length, members[0]?.id],
    queryFn: ({ pageParam: cursor, signal }) =>
      bodyOf(api.GET("/v1/tasks", { params: { query: { ...filter, status, organization: organization.id, cursor } }, signal })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const tasks = useMemo(() => {
    const live = new Map(organization.tasks.map((task) => [task.id, task]));
    return pages.data?.pages.flatMap((page) => page.tasks.map((task) => live.get(task.id) ?? task));
  }, [pages.data, organization.tasks]);

  return (
    <>
      <PageBar title="All tasks" />
      <div className="filters">
        <div className="search grow">
          <Search />
          <Input
            type="search"
            aria-label="Title, branch or pull request"
            placeholder="Title, branch or pull request"
            value={search}
            onChange={(text) => {
              setSearch(text);
              change({ search: text.trim() || undefined });
            }}
          />
        </div>
        <Select
          aria-label="Status"
          options={[["", "Any status"], ...statuses.map((one) => [one, taskLook({ status: one }).label] as const)]}
          value={status ?? ""}
          onChange={(next) => change({ status: next || undefined })}
        />
        <Select
          aria-label="Repository"
          options={[["", "Any repository"], ...organization.repositories.map((one) => [one.id, shortName(one)] as const)]}
          value={filter.repository ?? ""}
          onChange={(next) => change({ repository: next || undefined })}
        />
      </div>
      <Loaded what="the tasks" source={{ ...pages, data: tasks }}>
        {(found) =>
          found.length === 0 ? (
            <Empty icon={List} title="No tasks">
              {Object.values(filter).some(Boolean)
                ? "None matches. Try other words, or fewer filters."
                : "Every task is listed here, archived ones too."}
            </Empty>
          ) : (
            <VirtualList
              label="All tasks"
              items={found}
              keyOf={keyOf}
              estimate={estimate}
              onNearEnd={pages.hasNextPage && !pages.isFetching ? pages.fetchNextPage : undefined}
            >
              {(task) => (
                <Link {...toTask(task)} className="list-row">
                  <TaskLine task={task} />
                </Link>
              )}
            </VirtualList>
          )
        }
      </Loaded>
    </>
  );
}

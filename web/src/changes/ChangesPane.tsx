import { FileCheck, RefreshCw } from "lucide-react";
import { Suspense, useState } from "react";
import { api, ofTask } from "../api/client";
import { useAction } from "../api/queries";
import type { ChangedFile, Diff } from "../api/schema.gen";
import { useCheckpoints } from "../task/checkpoints";
import { useCanChange, useTask } from "../task/context";
import { useView } from "../task/view";
import { IconButton } from "../ui/Button";
import { Input, Select } from "../ui/fields";
import { lazyPart } from "../ui/lazyPart";
import { Empty, Loaded, Note } from "../ui/states";
import { LineCounts } from "../ui/text";
import { VirtualList } from "../ui/VirtualList";
import { FileName } from "./FileName";
import { scopeName, turnScope } from "./scope";
import { useDiff } from "./useDiff";

const FilesVerification = lazyPart(() => import("../attempts/FilesVerification"));
const OnGitHub = lazyPart(() => import("../upkeep/OnGitHub"));

export const pathOf = (file: ChangedFile) => file.path;
const estimate = () => 30;
/** A list of more files than this gets a filter. */
const filterAbove = 15;

function useScopes(current: string): string[] {
  const turns = useCheckpoints()?.checkpoints.filter(({ reason }) => reason === "turn") ?? [];
  return [...new Set(["all", "review", ...turns.map(({ sessionId, turn }) => turnScope(sessionId, turn)), current])];
}

export function ChangesPane() {
  const task = useTask();
  const view = useView();
  const [chosen, setChosen] = useState("all");
  const scope = view.diff ?? chosen;
  const diff = useDiff(scope);
  const refresh = useAction(() => api.POST("/v1/tasks/{task}/diff/refresh", ofTask(task.id)));
  const { requested, revision } = task.changes;

  return (
    <>
      <div className="pane-tools">
        <Select
          quiet
          aria-label="Which changes"
          options={useScopes(scope).map((one) => [one, scopeName(one, task)])}
          value={scope}
          onChange={(next) => {
            setChosen(next);
            if (view.diff) view.show({ diff: next });
          }}
        />
        <span className="grow" />
        {diff.data && <LineCounts {...diff.data} />}
        {useCanChange() && (
          <IconButton
            icon={RefreshCw}
            label="Read in what was changed in a terminal"
            busy={refresh.isPending || (refresh.isSuccess && requested > revision)}
            onClick={() => refresh.mutate()}
          />
        )}
      </div>
      <Loaded what="the changes" source={diff}>
        {(loaded) => <ChangedFiles diff={loaded} scope={scope} />}
      </Loaded>
      <Suspense>
        {task.verification && (
          <div className="pull-summary">
            <FilesVerification verification={task.verification} />
          </div>
        )}
      </Suspense>
      <Suspense>{(task.pullRequest || task.issue || task.publication?.verification) && <OnGitHub />}</Suspense>
    </>
  );
}

export function NoChanges({ scope }: { scope: string }) {
  const text = {
    all: "Files appear here as the agent changes them.",
    review: "Nothing has changed since you marked the task as reviewed.",
  };
  return (
    <Empty icon={FileCheck} title="No changes">
      {scope === "all" || scope === "review" ? text[scope] : "This turn left the files as they were."}
    </Empty>
  );
}

function ChangedFiles({ diff: { files, unreadable }, scope }: { diff: Diff; scope: string }) {
  const view = useView();
  const [filter, setFilter] = useState("");
  const shown = filter ? files.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())) : files;
  return (
    <>
      {unreadable && (
        <div className="pane-tools">
          <Note tone="warning">{`Git could not read these, so their changes are missing: ${unreadable.join(", ")}`}</Note>
        </div>
      )}
      {(files.length > filterAbove || filter) && (
        <div className="pane-tools filter">
          <Input type="search" aria-label="Filter the files" placeholder="Filter the files" value={filter} onChange={setFilter} />
        </div>
      )}
      {files.length === 0 ? (
        <NoChanges scope={scope} />
      ) : shown.length === 0 ? (
        <p className="placeholder muted">No changed file matches.</p>
      ) : (
        <VirtualList label="Changed files" className="file-list" items={shown} keyOf={pathOf} estimate={estimate}>
          {(file) => (
            <button
              type="button"
              className="side-row"
              aria-current={(view.diff === scope && view.path === file.path) || undefined}
              onClick={() => view.show({ diff: scope, path: file.path })}
            >
              <FileName file={file} />
              {file.binary ? <span className="muted small">binary</span> : <LineCounts {...file} />}
            </button>
          )}
        </VirtualList>
      )}
    </>
  );
}

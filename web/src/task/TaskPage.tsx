import { useParams } from "@tanstack/react-router";
import { FileDiff, MessageCircleQuestion, MessageSquare, SquareTerminal, Trash2 } from "lucide-react";
import { Suspense, useState } from "react";
import { Within } from "../api/Within";
import { turnSession } from "../changes/scope";
import { focusMessageBox } from "../compose/MessageBox";
import { Dock } from "../dock/Dock";
import { useOnePane } from "../lib/environment";
import { useShortcuts } from "../lib/shortcuts";
import { useStored } from "../lib/stored";
import { topics } from "../live/topics";
import { useSubscription } from "../live/useSubscription";
import { SessionPane } from "../session/SessionPane";
import { PageBar } from "../shell/Shell";
import { DialogHost } from "../ui/Dialog";
import { lazyPart } from "../ui/lazyPart";
import { Splitter } from "../ui/Splitter";
import { Empty, Failed, Loading } from "../ui/states";
import { TaskContext, useTask } from "./context";
import { Outcomes } from "./Outcomes";
import { SidePanel } from "./SidePanel";
import { Strip } from "./Strip";
import { TaskBar } from "./TaskBar";
import { type Pane, useView } from "./view";
import "./task.css";

const DiffPane = lazyPart(() => import("../changes/DiffPane"));
const RunPanel = lazyPart(() => import("../workflow/RunPanel"));
const FilePane = lazyPart(() => import("../changes/FilePane"));

export function TaskPage() {
  const { task: id } = useParams({ from: "/organizations/$organization/tasks/$task" });
  const { data, error, retry } = useSubscription(topics.task(id));
  const { session } = useView();
  // The session that the URL names is asked for at once, and stays live while a diff or a file is in front of it.
  useSubscription(session ? topics.session(session) : undefined);
  if (data && !data.deleted) {
    return (
      <TaskContext value={data}>
        <Within organization={data.task.organizationId} repository={data.task.repositoryId}>
          <DialogHost>
            <Layout />
          </DialogHost>
        </Within>
      </TaskContext>
    );
  }
  return (
    <>
      <PageBar title={data?.task.title ?? "Task"} />
      {data && (
        <Empty icon={Trash2} title="This task has been deleted">
          Its branch and pull request on GitHub are as they were.
        </Empty>
      )}
      {error && <Failed what="the task" error={error} retry={retry} />}
      {!data && !error && <Loading what="the task" />}
    </>
  );
}

function Layout() {
  const { pane, show, showPane } = useView();
  const onePane = useOnePane();
  const [sideOpen] = useStored("side-open", true);
  const [sideWidth, setSideWidth] = useStored("side-width", 340);
  const session = useCurrentSession();
  const { workflow } = useTask();
  useShortcuts({
    d: () => show({ diff: "all" }),
    a: () => showPane("ask").then(() => focusMessageBox("Question")),
    m: () => show({ session }).then(() => focusMessageBox("Message")),
    // Where there is room for the dock below, it has this key itself.
    "mod+`": onePane ? () => showPane(pane === "terminal" ? undefined : "terminal") : undefined,
  });

  return (
    <>
      <TaskBar />
      <Suspense>{workflow && <RunPanel run={workflow} />}</Suspense>
      <Outcomes session={session} />
      {onePane ? (
        <>
          {pane === undefined ? <Middle session={session} /> : pane === "terminal" ? <Dock whole /> : <SidePanel />}
          <PaneSwitch session={session} />
        </>
      ) : (
        <>
          <div className="task-panes">
            <Middle session={session} />
            {sideOpen && (
              <>
                <Splitter label="Width of the side panel" pane="right" size={sideWidth} min={280} max={720} onResize={setSideWidth} />
                <div className="task-side" style={{ width: sideWidth }}>
                  <SidePanel />
                </div>
              </>
            )}
          </div>
          <Dock />
        </>
      )}
    </>
  );
}

/** The session that the URL names, or else the one that most wants a look. */
function useCurrentSession(): string {
  const { sessions } = useTask();
  // Once a session is in view it stays there, whichever comes to wait next.
  const [first] = useState(
    () => (sessions.find(({ status }) => status === "waiting") ?? sessions.find(({ status }) => status !== "closed") ?? sessions[0])?.id,
  );
  return useView().session ?? first ?? "";
}

function Middle({ session: current }: { session: string }) {
  const { diff, file } = useView();
  return (
    <div className="fill">
      <Strip session={current} />
      <Suspense fallback={<Loading what="the viewer" />}>
        {file ? (
          <FilePane key={file} path={file} />
        ) : diff ? (
          <DiffPane key={diff} scope={diff} session={turnSession(diff) ?? current} />
        ) : (
          <SessionPane key={current} id={current} />
        )}
      </Suspense>
    </div>
  );
}

const panes = [
  [undefined, "Agent", MessageSquare],
  ["changes", "Changes", FileDiff],
  ["ask", "Ask", MessageCircleQuestion],
  ["terminal", "Terminal", SquareTerminal],
] as const satisfies [Pane | undefined, ...unknown[]][];

function PaneSwitch({ session }: { session: string }) {
  const { pane, diff, file, show, showPane } = useView();
  const current = pane === "files" || (!pane && (diff || file)) ? "changes" : pane;
  return (
    <nav className="pane-switch" aria-label="Panes">
      {panes.map(([to, label, Icon]) => (
        <button
          key={label}
          type="button"
          aria-current={to === current || undefined}
          onClick={() => (to ? showPane(to) : show({ session }))}
        >
          <Icon /> {label}
        </button>
      ))}
    </nav>
  );
}

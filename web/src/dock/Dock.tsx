import { ChevronDown, ChevronUp, ExternalLink as ExternalIcon, Globe, Plus, Square, SquareTerminal, X } from "lucide-react";
import { Suspense, useState } from "react";
import { api, bodyOf, ofTask } from "../api/client";
import { useAction } from "../api/queries";
import type { Port, Process } from "../api/schema.gen";
import { plural } from "../lib/format";
import { useShortcuts } from "../lib/shortcuts";
import { useStored } from "../lib/stored";
import { topics } from "../live/topics";
import { useSubscription } from "../live/useSubscription";
import { useCanChange, useTask } from "../task/context";
import { Button, IconButton } from "../ui/Button";
import { lazyPart } from "../ui/lazyPart";
import { Menu, MenuItem } from "../ui/Menu";
import { Splitter } from "../ui/Splitter";
import { Empty, Loading } from "../ui/states";
import { ExternalLink } from "../ui/text";
import "./dock.css";

const TerminalView = lazyPart(() => import("./TerminalView"));

/** The sandbox's terminals, ports and background processes. It lies below the task, or with `whole` fills the page. */
export function Dock({ whole }: { whole?: boolean }) {
  const task = useTask();
  const sandbox = useSubscription(task.sandboxStatus ? topics.sandbox(task.sandboxId) : undefined).data;
  const { terminals = [], ports = [], processes = [] } = sandbox ?? {};
  const [height, setHeight] = useStored("dock-height", 260);
  const [unfolded, setUnfolded] = useStored(`dock:${task.id}`, false);
  const fold = (open: boolean) => setUnfolded(open || undefined);
  const [chosen, setChosen] = useState<string>();
  const current = terminals.find(({ id }) => id === chosen) ?? terminals.at(-1);
  const usable = useCanChange();

  function choose(id: string) {
    setChosen(id);
    fold(true);
  }
  const start = useAction(
    () => bodyOf(api.POST("/v1/tasks/{task}/terminals", { ...ofTask(task.id), body: {} })),
    ({ id }) => choose(id),
  );
  const close = useAction((terminal: string) =>
    api.DELETE("/v1/tasks/{task}/terminals/{terminal}", { params: { path: { task: task.id, terminal } } }),
  );
  useShortcuts({ "mod+`": whole ? undefined : () => fold(!unfolded) });

  if (!usable) {
    const why = task.status === "archived" ? "An archived task has no sandbox." : "Terminals and previews take the role member.";
    return whole ? (
      <Empty icon={SquareTerminal} title="No terminal">
        {why}
      </Empty>
    ) : null;
  }
  const open = whole || unfolded;
  const starter = (
    <Button busy={start.isPending} onClick={() => start.mutate()}>
      Open a terminal
    </Button>
  );
  return (
    <>
      {open && !whole && <Splitter label="Height of the terminals" pane="below" size={height} min={140} max={700} onResize={setHeight} />}
      <section
        className={whole ? "fill" : open ? "dock" : "dock folded"}
        aria-label="Terminals and previews"
        style={open && !whole ? { height } : undefined}
      >
        <div className="bar slim strip">
          {terminals.map(({ id, exitCode, viewers }, index) => (
            <div key={id} className="strip-item" data-state={open && id === current?.id ? "active" : undefined}>
              <button type="button" className="row" title={`${plural(viewers, "viewer")}`} onClick={() => choose(id)}>
                <SquareTerminal /> Terminal {index + 1} {exitCode !== undefined && "(ended)"}
              </button>
              <IconButton icon={X} label={`Close terminal ${index + 1}`} onClick={() => close.mutate(id)} />
            </div>
          ))}
          <Button
            look="ghost"
            icon={terminals.length > 0 ? Plus : SquareTerminal}
            aria-label="New terminal"
            busy={start.isPending}
            onClick={() => start.mutate()}
          >
            {terminals.length === 0 && "New terminal"}
          </Button>
          <span className="grow" />
          {task.sandboxStatus === "suspended" && <span className="muted small nowrap">The sandbox is suspended</span>}
          {ports.map((port) => (
            <PreviewLink key={port.port} port={port} />
          ))}
          {processes.length > 0 && <Processes processes={processes} />}
          {!whole && (
            <IconButton icon={open ? ChevronDown : ChevronUp} label="Terminals" aria-expanded={open} onClick={() => fold(!open)} />
          )}
        </div>
        {open && current && (
          <Suspense fallback={<Loading what="the terminal" />}>
            <TerminalView key={current.id} task={task.id} terminal={current.id} focus={current.id === chosen} />
          </Suspense>
        )}
        {open && !current && (
          <Empty icon={SquareTerminal} title="No terminal is open" action={starter}>
            A shell in the task's checkout. Ports that listen in the sandbox appear above, as previews.
          </Empty>
        )}
      </section>
    </>
  );
}

/** Whoever has a preview's link can use the port, so one is made only when somebody asks. */
function PreviewLink({ port: { port, process } }: { port: Port }) {
  const { id: task } = useTask();
  const preview = useAction(
    () => bodyOf(api.POST("/v1/tasks/{task}/ports/{port}/preview", { params: { path: { task, port } }, body: {} })),
    ({ url }) => window.open(url, "_blank", "noopener"),
  );
  if (preview.data && Date.parse(preview.data.expiresAt) > Date.now()) {
    return (
      <ExternalLink className="button ghost" href={preview.data.url} title={process?.command}>
        <ExternalIcon /> Preview :{port}
      </ExternalLink>
    );
  }
  return (
    <Button look="ghost" icon={Globe} title={process?.command} busy={preview.isPending} onClick={() => preview.mutate()}>
      Preview :{port}
    </Button>
  );
}

function Processes({ processes }: { processes: Process[] }) {
  const { id: task } = useTask();
  const end = useAction((process: number) => api.DELETE("/v1/tasks/{task}/processes/{process}", { params: { path: { task, process } } }));
  return (
    <Menu trigger={<Button look="ghost">{plural(processes.length, "process", "processes")}</Button>}>
      {processes.map(({ pid, command }) => (
        <MenuItem key={pid} icon={Square} onSelect={() => end.mutate(pid)}>
          End <code className="truncate">{command}</code>
        </MenuItem>
      ))}
    </Menu>
  );
}

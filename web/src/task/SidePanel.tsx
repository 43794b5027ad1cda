import { Tabs } from "radix-ui";
import { Suspense } from "react";
import { ChangesPane } from "../changes/ChangesPane";
import { useOnePane } from "../lib/environment";
import { formatCount } from "../lib/format";
import { AskPane } from "../session/AskPane";
import { lazyPart } from "../ui/lazyPart";
import { Loading } from "../ui/states";
import { useTask } from "./context";
import { type Pane, useView } from "./view";

const FilesPane = lazyPart(() => import("../changes/FilesPane"));

export function SidePanel() {
  const { changedFiles } = useTask().changes;
  const { pane, showPane } = useView();
  const current = pane === "files" || pane === "ask" ? pane : "changes";
  const onePane = useOnePane();
  if (onePane && current === "ask") return <AskPane />;
  return (
    <Tabs.Root className="fill" value={current} onValueChange={(next) => showPane(next as Pane)}>
      <Tabs.List className="bar slim" aria-label="Side panel">
        <Tabs.Trigger className="strip-item" value="changes">
          Changes {changedFiles > 0 && <span className="muted small">{formatCount(changedFiles)}</span>}
        </Tabs.Trigger>
        <Tabs.Trigger className="strip-item" value="files">
          All files
        </Tabs.Trigger>
        {!onePane && (
          <Tabs.Trigger className="strip-item" value="ask">
            Ask
          </Tabs.Trigger>
        )}
      </Tabs.List>
      <Tabs.Content className="fill" value={current} tabIndex={-1}>
        <Suspense fallback={<Loading what="the files" />}>
          {current === "changes" ? <ChangesPane /> : current === "files" ? <FilesPane /> : <AskPane />}
        </Suspense>
      </Tabs.Content>
    </Tabs.Root>
  );
}

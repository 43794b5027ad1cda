import { useLocation } from "@tanstack/react-router";
import { CheckCheck, MessageSquare } from "lucide-react";
import { useCallback, useState } from "react";
import type { ChangedFile } from "../api/schema.gen";
import { Highlighting } from "../code/Highlighting";
import { usePhone } from "../lib/environment";
import { plural } from "../lib/format";
import { useStored } from "../lib/stored";
import { useToggles } from "../lib/toggles";
import { topics } from "../live/topics";
import { useSubscription } from "../live/useSubscription";
import { useMarkRead } from "../session/marks";
import { useTask } from "../task/context";
import { useView } from "../task/view";
import { Button } from "../ui/Button";
import { useOpenDialog } from "../ui/Dialog";
import { Segments } from "../ui/fields";
import { Loaded } from "../ui/states";
import { LineCounts } from "../ui/text";
import { VirtualList } from "../ui/VirtualList";
import { NoChanges, pathOf } from "./ChangesPane";
import { hasText, useComments } from "./comments";
import { estimateHeight, FileCard } from "./FileCard";
import type { DiffStyle } from "./Hunks";
import { useHeld, WritingContext } from "./hold";
import { SendReview } from "./SendReview";
import { turnSession } from "./scope";
import { useDiff, useDiffRevision, useReview } from "./useDiff";

const styles = [
  ["unified", "Unified"],
  ["split", "Split"],
] as const;

/** A whole diff in one scroll. A file's patch is read when it comes into view. */
export default function DiffPane({ scope, session }: { scope: string; session: string }) {
  const task = useTask();
  const [writing, countWriting] = useState(0);
  const diff = useHeld(useDiff(scope), writing > 0);
  const revision = useDiffRevision(scope);
  const { upToDate, mark } = useReview();
  const [chosenStyle, setStyle] = useStored<DiffStyle>("diff-style", "unified");
  const phone = usePhone();
  const [folded, fold] = useToggles();
  const estimate = useCallback((file: ChangedFile) => estimateHeight(file, folded.has(file.path)), [folded]);
  const pending = useComments(task.id).comments.filter(hasText).length;
  const open = useOpenDialog();
  // Whoever watches the task's diff sees its work end. The diff of an earlier turn shows nothing of that.
  const watched = useSubscription(turnSession(scope) ? undefined : topics.session(session)).data;
  useMarkRead(session, watched?.session.taskId === task.id ? watched.news : 0);
  // Choosing the same file again goes back to it.
  const reveal = { key: useView().path ?? "", align: "start", token: useLocation({ select: ({ state }) => state.key }) } as const;

  return (
    <WritingContext value={countWriting}>
      <div className="bar slim viewer-bar">
        <span className="row grow muted nowrap">
          {diff.data && (
            <>
              {plural(diff.data.changedFiles, "file")} <LineCounts {...diff.data} />
            </>
          )}
        </span>
        {!phone && <Segments label="Layout" options={styles} value={chosenStyle} onChange={setStyle} />}
        <Button look="ghost" icon={CheckCheck} disabled={upToDate} busy={mark.isPending} onClick={() => mark.mutate()}>
          {upToDate && task.checkpoints.latest > 0 ? "Reviewed" : "Mark reviewed"}
        </Button>
        {pending > 0 && (
          <Button look="primary" icon={MessageSquare} onClick={() => open(<SendReview session={session} />)}>
            Send {phone ? pending : plural(pending, "comment")}
          </Button>
        )}
      </div>
      <Loaded what="the diff" source={diff}>
        {({ files }) =>
          files.length === 0 ? (
            <NoChanges scope={scope} />
          ) : (
            <Highlighting>
              <VirtualList label="Diff" items={files} keyOf={pathOf} estimate={estimate} overscan={1} reveal={reveal} steady>
                {(file) => (
                  <FileCard
                    file={file}
                    scope={scope}
                    revision={revision}
                    held={writing > 0}
                    style={phone ? "unified" : chosenStyle}
                    folded={folded.has(file.path)}
                    onFold={() => fold(file.path)}
                  />
                )}
              </VirtualList>
            </Highlighting>
          )
        }
      </Loaded>
    </WritingContext>
  );
}

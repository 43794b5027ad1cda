import type { DiffLineAnnotation, FileDiffMetadata, SelectedLineRange } from "@pierre/diffs";
import { FileDiff, type FileDiffOptions } from "@pierre/diffs/react";
import { useEffect, useMemo, useRef, useState } from "react";
import { readText } from "../api/downloads";
import type { ChangedFile } from "../api/schema.gen";
import { Scroller, useCodeOptions } from "../code/Highlighting";
import { randomId } from "../lib/ids";
import { useCanChange, useTask } from "../task/context";
import { toast } from "../ui/Toasts";
import { CommentCard } from "./CommentCard";
import { useComments } from "./comments";
import { commentOn, lineOf, moved } from "./patch";

export type DiffStyle = "unified" | "split";

/** A file with more lines than this scrolls in a box of its own, which keeps the page small. */
export const maxWholeLines = 600;

interface HunksProps {
  file: ChangedFile;
  scope: string;
  style: DiffStyle;
  diff: FileDiffMetadata;
  readOnly: boolean;
  sideUrl(side: "before" | "after"): string;
}

/** The lines of one file's diff, with the comments on them. */
export function Hunks({ file, diff, scope, style, readOnly, sideUrl }: HunksProps) {
  const task = useTask();
  const { comments, put } = useComments(task.id);
  const own = comments.filter((comment) => !readOnly && comment.scope === scope && comment.path === file.path);
  // The diff is drawn again for each new list of annotations, so the list must not change as a comment is typed.
  const places = JSON.stringify(own.map((comment) => ({ side: comment.side, lineNumber: lineOf(diff, comment), metadata: comment.id })));
  const annotations = useMemo((): DiffLineAnnotation<string>[] => JSON.parse(places), [places]);

  // The + stays with the selected lines, so a selection must end with its drag.
  const [selected, setSelected] = useState<SelectedLineRange | null>(null);
  const canComment = useCanChange() && !readOnly;
  const common = useCodeOptions();
  const latest = useRef({ put, sideUrl });
  latest.current = { put, sideUrl };
  // The library remembers what is unfolded, but reads the lines for that only on a click, and a new patch comes without them.
  const unfoldAgain = useRef<() => void>(undefined);
  const unfolded = useRef(false);
  // They are read from the sandbox, which only a click may wake.
  const awake = task.sandboxStatus === "running";
  useEffect(() => {
    if (awake && unfolded.current && diff.isPartial) unfoldAgain.current?.();
  }, [awake, diff]);
  const { path } = file;
  const options = useMemo((): FileDiffOptions<string, undefined> => {
    const readSide = async (side: "before" | "after") => ({ name: path, contents: await readText(latest.current.sideUrl(side)) });
    return {
      ...common,
      diffStyle: style,
      hunkSeparators: "line-info-basic",
      enableGutterUtility: canComment,
      lineHoverHighlight: "number",
      onLineSelectionStart: setSelected,
      onLineSelectionChange: setSelected,
      onLineSelectionEnd: () => setSelected(null),
      onGutterUtilityClick: (range: SelectedLineRange) =>
        latest.current.put({ id: randomId(), scope, path, text: "", ...commentOn(diff, range) }),
      onPostRender(container, instance) {
        common.onPostRender(container);
        unfoldAgain.current = () => instance.expandHunk(0, "up", 0);
      },
      async loadDiffFiles() {
        try {
          const [oldFile, newFile] = await Promise.all([readSide("before"), readSide("after")]);
          unfolded.current = true;
          return { oldFile, newFile };
        } catch (error) {
          unfolded.current = false;
          toast.error(`The lines around the change could not be read. ${error instanceof Error ? error.message : ""}`);
          throw error;
        }
      },
    };
  }, [common, style, canComment, scope, path, diff]);

  const view = (
    <FileDiff
      fileDiff={diff}
      options={options}
      selectedLines={selected}
      lineAnnotations={annotations}
      renderAnnotation={({ metadata, lineNumber }) => {
        const comment = own.find(({ id }) => id === metadata);
        return comment && <CommentCard key={comment.id} comment={moved(diff, comment)} adrift={lineNumber === 0} />;
      }}
    />
  );
  const lines = diff.hunks.reduce((sum, hunk) => sum + hunk.unifiedLineCount, 0);
  return lines > maxWholeLines ? <Scroller className="long-file">{view}</Scroller> : view;
}

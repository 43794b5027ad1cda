import { File } from "@pierre/diffs/react";
import { Download, FileQuestion, FileText } from "lucide-react";
import { useMemo } from "react";
import { downloadUrl, readText } from "../api/downloads";
import { useRevised } from "../api/queries";
import { Highlighting, Scroller, useCodeOptions } from "../code/Highlighting";
import { isImage, splitPath } from "../lib/format";
import { useTaskState } from "../task/context";
import { Empty, Loaded } from "../ui/states";
import { Picture } from "./Picture";
import { WithCheckout } from "./WithCheckout";

export default function FilePane({ path }: { path: string }) {
  const { task, diffRevision } = useTaskState();
  const url = downloadUrl(task.id, "files/content", { path });
  return (
    <WithCheckout>
      <div className="bar slim viewer-bar">
        <bdi className="grow truncate mono">{path}</bdi>
        <a className="button ghost" href={url} download={splitPath(path).name}>
          <Download /> Download
        </a>
      </div>
      {isImage(path) ? (
        <div className="page pictures">
          <Picture url={url} revision={diffRevision} caption={splitPath(path).name} />
        </div>
      ) : (
        <Text url={url} path={path} revision={diffRevision} />
      )}
    </WithCheckout>
  );
}

function Text({ url, path, revision }: { url: string; path: string; revision: number }) {
  const text = useRevised(["text", url], revision, (signal) => readText(url, signal));
  const file = useMemo(() => ({ name: path, contents: text.data ?? "" }), [path, text.data]);
  const options = useCodeOptions();
  return (
    <Loaded what="the file" source={text}>
      {(contents) => {
        if (contents === "") return <Empty icon={FileText} title="This file is empty" />;
        if (contents.includes("\0")) return <Empty icon={FileQuestion} title="This file is not text" />;
        return (
          <Highlighting>
            <Scroller className="page">
              <File file={file} options={options} />
            </Scroller>
          </Highlighting>
        );
      }}
    </Loaded>
  );
}

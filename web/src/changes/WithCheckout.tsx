import { Archive, FolderOpen, LoaderCircle, Moon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTaskState } from "../task/context";
import { Button } from "../ui/Button";
import { Empty } from "../ui/states";

/** Shows what reads the checkout, if there is one. Merely looking at a task must not wake its sandbox. */
export function WithCheckout({ children }: { children: ReactNode }) {
  const { status, step, sandboxStatus } = useTaskState().task;
  const [wake, setWake] = useState(false);
  if (wake && sandboxStatus === "running") setWake(false);
  if (status === "archived") {
    return (
      <Empty icon={Archive} title="The task is archived">
        It has no sandbox to read files from. Its changes are kept.
      </Empty>
    );
  }
  if (sandboxStatus === "suspended" && !wake) {
    return (
      <Empty icon={Moon} title="The sandbox is suspended" action={<Button onClick={() => setWake(true)}>Wake it</Button>}>
        Its files are safe. Reading them wakes it.
      </Empty>
    );
  }
  if (!sandboxStatus || status === "provisioning" || step === "sandbox" || step === "clone") {
    return (
      <Empty icon={status === "failed" ? FolderOpen : LoaderCircle} title="No files yet">
        They appear once the task has its checkout.
      </Empty>
    );
  }
  return children;
}

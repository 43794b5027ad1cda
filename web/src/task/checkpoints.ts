import { api, bodyOf, ofTask } from "../api/client";
import { useRevised } from "../api/queries";
import { useTask } from "./context";

/** The first page of the task's checkpoints, which has the newest. */
export function useCheckpoints() {
  const { id, checkpoints } = useTask();
  return useRevised(["checkpoints", id], checkpoints.latest, () => bodyOf(api.GET("/v1/tasks/{task}/checkpoints", ofTask(id)))).data;
}

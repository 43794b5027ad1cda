import { topics } from "../live/topics";
import { useSubscription } from "../live/useSubscription";
import { useOrganization } from "./organization";

/** Every change to a repository's settings is in the history, so its latest entry is their revision. */
export const useHistoryRevision = () => useSubscription(topics.history(useOrganization().id)).data?.entries.at(-1)?.number;

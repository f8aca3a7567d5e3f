// While the next item is on its way no key counts: it would decide on one that nobody has seen.

import { patiently } from "./api.js";
import { byId } from "./dom.js";
import { notify } from "./notices.js";

export const isChanging = () => byId("content").ariaBusy === "true";

export async function change(act) {
  if (isChanging()) return;
  byId("content").ariaBusy = "true";
  try {
    await act();
  } finally {
    byId("content").ariaBusy = "false";
    dispatchEvent(new Event("changed"));
  }
}

/** For Undo, which concerns what was seen before, and so may wait its turn instead of being ignored. */
export const afterChange = (act) => (isChanging() ? addEventListener("changed", () => afterChange(act), { once: true }) : act());

/** For what a change has to fetch: it goes on by itself once the server is back. */
export const fetched = (act) =>
  patiently(act, ({ message, status }) => status === 401 || notify(`${message}. Waiting for it.`, { until: "server-back" }));

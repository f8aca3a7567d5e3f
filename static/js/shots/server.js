// The REST calls of a shot's review. Decisions go through the outbox.

import { get, getAll } from "../core/api.js";
import { submit, submitUndo } from "../core/outbox.js";
import { fetched } from "../core/turns.js";
import { Worklist } from "./review/worklist.js";

/** @import { Server } from "./review/review.js" */
/** @import { Listed } from "./review/worklist.js" */

/** @type {(isBlind: boolean) => Server} */
export function reviewServer(isBlind) {
  const own = { second_opinion: isBlind };
  /** @type {(method: string, route: string) => Server["edit"]} */
  const sender = (method, route) => (shot, body) => submit(`shot ${shot.name}`, method, `shots/${shot.id}/${route}`, { ...body, ...own }, shot.id);
  return {
    edit: sender("PATCH", "intervals"),
    accept: sender("POST", "accept"),
    undo: (action) => submitUndo(action).saved,
    labels: (shotId) => fetched(() => get(`shots/${shotId}/intervals`, own)),
  };
}

/**
 * The list that this entry of the browser's history was working, or else a new one.
 * @param {object} filter
 * @param {boolean} isBlind
 */
export async function loadWorklist(filter, isBlind) {
  if (history.state?.list) return new Worklist(history.state.list);
  /** @type {Listed[]} */
  const listed = await getAll("shots/order", filter);
  const ids = (/** @type {Listed[]} */ shots) => shots.map(({ id }) => id);
  return new Worklist({ order: ids(listed), undecided: ids(listed.filter(({ state }) => isBlind || state !== "reviewed")) });
}

/** Takes `here` and the answer for this reviewer. @type {(here: number, among: number[], isBlind: boolean) => Promise<Listed>} */
export async function firstFree(here, among, isBlind) {
  const [free] = (await fetched(() => get("shots/queue", { after: here, among, limit: 1 }))).items;
  // The state is that of the main review, and says nothing of this reviewer's own opinion.
  return free && isBlind ? { ...free, state: "unreviewed" } : free;
}

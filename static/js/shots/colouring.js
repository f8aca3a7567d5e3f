// Each shot's clusters, under their own names and colours. A colouring is only ever looked at.

import { get } from "../core/api.js";
import { colours } from "../core/context.js";

/** @import { Interval } from "./review/intervals.js" */
/** @typedef {{ intervals: Interval[], cannot_tell: (Interval & { reason: string })[] }} Timeline */

/** @type {(shotIds: number[], width?: number) => Promise<{ labels: string[], timelines: Record<number, Timeline> }>} */
export async function loadColouring(shotIds, width) {
  const answer = await get("shots/clusters/colouring", { shots: shotIds, width });
  Object.assign(colours, answer.colours);
  return { labels: Object.keys(answer.colours), timelines: answer.timelines };
}

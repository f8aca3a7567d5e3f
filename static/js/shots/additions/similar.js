// Find similar: from the selected event, the instant under the pointer, or the stretch in view.

import { oneAtATime } from "../../core/guards.js";
import { run } from "../../core/jobs.js";
import { notify } from "../../core/notices.js";
import { SimilarDialog } from "../../teaching/similar_dialog.js";

/** @import { ShotPage } from "../page.js" */

const POINTING_PIXELS = 5;
const MOST_SLACK = 0.1; // s
const LONGEST_VIEW = 0.5; // of the record; a wider view is no example of anything

/** @param {ShotPage} page @returns {{ start: number, end: number, event?: string }} */
function exampleOn({ selected, pointed, view: [start, end], limits }) {
  if (selected) return selected;
  if (pointed !== null && pointed !== undefined) return { start: pointed, end: pointed };
  return end - start < LONGEST_VIEW * (limits[1] - limits[0]) ? { start, end } : null;
}

/** @param {ShotPage} page */
async function findSimilar(page) {
  const example = exampleOn(page);
  if (!example) return notify("Select an event, point at an instant in the signals, or zoom in on a stretch. Then press I.");
  const { start, end, event = null } = example;
  const spot = { shot_id: page.shot.id, start, end };
  const types = page.types.filter(({ name, instant }) => Boolean(instant) === (start === end) || name === event).map(({ name }) => name);
  const slack = event ? 0 : Math.min(POINTING_PIXELS * page.pixelSeconds, MOST_SLACK);
  await run("shots/similar/preparation", undefined, { wait: 0.3 });
  await new SimilarDialog(spot, { event, isLabelled: event !== null, slack }, types).show();
  return page.reload();
}

/** @param {ShotPage} page */
export function start(page) {
  // A blind second opinion must not see which places others have labelled.
  if (page.isBlind) return;
  page.addKey("I", "Find similar", oneAtATime(() => findSimilar(page)), "Find events like the selected one, the instant under the pointer, or the stretch in view");
}

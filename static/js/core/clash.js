// Someone else decided first: show both labels, and let the person choose.

import { el, muted, table } from "./dom.js";
import { chip, moment, namedChip, seconds } from "./format.js";
import { ask } from "./notices.js";

const [THEIRS, MINE] = ["Keep theirs", "Use mine"];

const intervalList = (intervals) =>
  intervals.length
    ? intervals.map(({ event, start, end }) => el("div", {}, chip(event), ` ${seconds(start)} to ${seconds(end)}`))
    : "no events";

/** Returns "overwrite", "drop", or "resend" after taking the clashing part out of the decision. */
export async function resolveClash(decision, { message, details: { current, name } }) {
  const { labels, intervals } = decision.body;
  const mine = labels?.find((label) => label.orbit_id === current.subject_id && label.points === current.points)
    ?? labels?.find((label) => label.orbit_id === current.subject_id);
  const both = labels ? [namedChip(current.value), namedChip(mine.class)] : [current.intervals, intervals].map(intervalList);
  const content = el(
    "div",
    { class: "stack" },
    el("p", {}, `${name}: ${message}.`),
    table([`${current.author}, ${moment(current.time)}`, "Yours"], [both]),
    current.note && muted(`Their note: ${current.note}`),
  );
  if ((await ask("Two labels for the same item", content, [THEIRS, MINE])) === MINE) return "overwrite";
  if (!labels) return "drop";
  if (mine.points === current.points) labels.splice(labels.indexOf(mine), 1);
  else mine.scope = "this";
  return labels.length ? "resend" : "drop";
}

// Someone else decided first: show both labels, and let the person choose.

import { el, muted, table } from "./dom.js";
import { count, moment, namedChip } from "./format.js";
import { ask } from "./notices.js";

const [THEIRS, MINE] = ["Keep theirs", "Use mine"];

export const prefersOwn = async (...content) =>
  (await ask("Two labels for the same item", el("div", { class: "stack" }, content), [THEIRS, MINE])) === MINE;

/**
 * One question covers every clash of a decision, and none is asked where both chose the same.
 * Returns the events to overwrite, after taking what is given up out of the decision.
 */
export async function resolveOrbitClashes({ body }, { details: { clashes } }) {
  const differing = clashes.filter(({ current, wanted }) => current.value !== wanted);
  const row = ({ name, current, wanted }) => [
    `${name}, ${count(current.points)} points`,
    [namedChip(current.value), muted(` by ${current.author}, ${moment(current.time)}`), current.note && el("q", {}, current.note)],
    namedChip(wanted),
  ];
  const isMine = !differing.length || (await prefersOwn(
    el("p", {}, "These labels were given after the version that you saw."),
    table(["Orbit", "Theirs", "Yours"], differing.map(row)),
  ));
  for (const { current } of isMine ? [] : differing) {
    body.labels = body.labels.flatMap((label) => {
      if (label.orbit_id !== current.subject_id) return [label];
      return label.points === current.points ? [] : [{ ...label, scope: "this" }];
    });
  }
  return clashes.filter((clash) => isMine || !differing.includes(clash)).map(({ current }) => current);
}

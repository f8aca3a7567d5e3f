// Where an orbit stands: the strip of its lengths, and the label, prediction and physics of one.

import { el, facts, fill, muted } from "../core/dom.js";
import { brief, chip, count, namedChip, sureness } from "../core/format.js";
import { withError } from "./quoted.js";

const SOURCES = {
  review: "confirmed",
  spread: "given with another length",
  import: "imported",
  simulated: "simulated first guess",
};

export function showLengths(element, lengths, points, affected, choose) {
  const cell = (length) =>
    el(
      "button",
      {
        type: "button",
        class: affected.includes(length) ? "in-scope" : null,
        "aria-current": length.points === points,
        onclick: () => choose(length),
      },
      count(length.points),
      el("span", { class: length.label_source === "review" ? null : "unconfirmed" }, chip(length.label)),
      chip(length.predicted),
    );
  const legend = el("div", { class: "legend" }, ["Points", "Label", "Model"].map((text) => el("span", {}, text)));
  fill(element, legend, lengths.map(cell));
  if (element.scrollWidth > element.clientWidth) element.querySelector("[aria-current=true]").scrollIntoView({ inline: "center", block: "nearest" });
}

export function showStanding(element, derived, opinions, picked) {
  const { label, predicted, iota, q, island_count: islands, resonance, island_width: width } = derived;
  fill(
    element,
    facts({
      Label: [namedChip(label), label && muted(` ${SOURCES[derived.label_source]}`)],
      ...Object.fromEntries(opinions.filter(({ points }) => points === derived.points).map(({ author, value }) => [`${author}'s opinion`, namedChip(value)])),
      Prediction: picked && [namedChip(picked.predicted), muted(` by ${picked.by}`)],
      [picked ? "Active model" : "Model"]: [namedChip(predicted), " ", sureness(derived.confidence)],
      Rotation: derived.rotation_number === null ? null : withError(derived.rotation_number),
      Transform: iota === null ? null : [`ι ${withError(iota, derived.iota_error)}`, q !== null && `, q ${withError(q, derived.q_error)}`],
      Islands: islands && [String(islands), resonance && ` at ${resonance}`, width && `, ${brief(width)} wide`],
      Note: derived.note || null,
    }),
  );
}

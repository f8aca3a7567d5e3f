// A decision tree in plain words, as branches that open.

import { classes } from "../core/context.js";
import { button, el, muted } from "../core/dom.js";
import { chip, count, side } from "../core/format.js";

const OPEN_DEPTH = 2;

function condition({ feature, threshold }, isBelow, meanings) {
  const meaning = meanings[feature];
  const isYesOrNo = meaning.startsWith("whether ");
  const answer = isYesOrNo ? (isBelow ? "no" : "yes") : side(threshold, isBelow);
  return [`${meaning}: `, el("b", {}, answer), muted(` (${feature}) `)];
}

/** `open(leaf, class)` is called for a click on a leaf's count. */
export function branches(node, meanings, open, depth = 0) {
  const counts = (child, show) => classes.map((name, index) => child.counts[index] > 0 && [" ", show(index, [chip(name), ` ${count(child.counts[index])}`])]).flat();
  const leaf = (child, text) => el("div", { class: "leaf" }, text, counts(child, (index, content) => button(content, () => open(child, index))));
  if (node.rows) return [leaf(node, "All orbits")];
  return [node.below, node.above].map((child) => {
    const text = condition(node, child === node.below, meanings);
    if (child.rows) return leaf(child, text);
    const summary = el("summary", {}, text, counts(child, (_, content) => el("span", {}, content)));
    return el("details", { open: depth < OPEN_DEPTH }, summary, branches(child, meanings, open, depth + 1));
  });
}

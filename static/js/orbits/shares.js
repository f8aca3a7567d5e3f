// How a plot's orbits divide among the classes.

import { colours, letters } from "../core/context.js";
import { el } from "../core/dom.js";

export const total = (counts) => Object.values(counts).reduce((sum, number) => sum + number, 0);

export function sharesBar(counts) {
  const present = Object.entries(counts).filter(([, number]) => number);
  const description = present.map(([name, number]) => `${number} ${name}`).join(", ");
  const part = ([name, number]) =>
    el("span", { class: "chip", style: { flex: number, "--colour": colours[name] } }, letters[name] ?? "?");
  return el("div", { class: "shares", role: "img", "aria-label": description, title: description }, present.map(part));
}

// Numbers, times and classes as they are shown everywhere. A missing number stays null.

import { colours, letters } from "./context.js";
import { el } from "./dom.js";

const known = (format) => (value, ...more) => (value === null || value === undefined ? null : format(value, ...more));

const GROUPED = new Intl.NumberFormat("en-US");

export const count = known((value) => GROUPED.format(value));
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = known((share, digits = 0) => `${(100 * share).toFixed(digits)}%`);
export const fixed = known((value, digits) => value.toFixed(digits));
export const brief = known((value, digits = 3) => String(Number(value.toPrecision(digits))));
export const seconds = known((time) => `${time.toFixed(4)} s`);
export const milliseconds = known((time) => `${Number((1000 * time).toFixed(2))} ms`);
export const moment = known((iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
/** No model is certain, and rounding must not say so. */
export const sureness = known((share) => (share > 0.99 ? ">99%" : percent(share)));
export const words = (name) => name.replaceAll("_", " ");

/** Which way a tree's question went. A threshold a hair above 0 only asks whether it is 0. */
export function side(threshold, isBelow) {
  if (threshold > 0 && threshold < 1e-12) return isBelow ? "not above 0" : "above 0";
  return `${isBelow ? "below" : "at least"} ${brief(threshold)}`;
}

/** A class or an event: always its colour with its letters. */
export function chip(name) {
  const colour = colours[name] && name !== "unknown" ? { "--colour": colours[name] } : null;
  const text = letters[name] ?? (name === "unknown" ? "?" : (name ?? "–"));
  return el("span", { class: colour ? "chip" : "chip none", style: colour, title: name ?? "no label" }, text);
}

export const namedChip = (name) => el("span", { class: "named" }, chip(name), name ?? "no label");

// Elements are built from nodes and strings, never from markup, so users' text stays text.

import { oneAtATime } from "./guards.js";

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === null || value === undefined) continue;
    if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else if (name.includes("-") || name === "class" || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const shown = children.flat(3).filter((child) => child !== null && child !== undefined && child !== false);
  element.replaceChildren(...shown);
  return element;
}

export const link = (href, ...children) => el("a", { href }, ...children);
export const muted = (...children) => el("span", { class: "muted" }, ...children);
export const button = (text, onclick, more) => el("button", { type: "button", onclick, ...more }, text);
export const simulatedBadge = (some, all = true) => some && el("span", { class: "badge" }, all ? "simulated" : "some simulated");

export function table(headings, rows, caption) {
  const cell = (content) => (content?.tagName === "TD" ? content : el("td", {}, content ?? "–"));
  return el(
    "table",
    {},
    caption && el("caption", {}, caption),
    el("thead", {}, el("tr", {}, headings.map((text) => el(text ? "th" : "td", {}, text)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map(cell)))),
  );
}

/** Names and values; those without a value are left out. */
export function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value !== null && value !== undefined);
  return el("dl", { class: "facts" }, known.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/** `choices` are values, or pairs of a value and its text. */
export function options(choices, selected) {
  return choices.map((choice) => {
    const [value, text] = Array.isArray(choice) ? choice : [choice, choice];
    return el("option", { value, selected: String(value) === String(selected) }, text);
  });
}

/** A form's values by name, with null for the empty ones. */
export function valuesOf(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value === "" ? null : value]));
}

/** The form cannot be sent again until the promise that `act` returns has settled. */
export function onSubmit(form, act) {
  const send = oneAtATime(act);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(valuesOf(form));
  });
}

/** Shows the page's content, or else its empty state, which says what to do next. */
export function showEmpty(isEmpty) {
  byId("empty").hidden = !isEmpty;
  byId("content").hidden = isEmpty;
}

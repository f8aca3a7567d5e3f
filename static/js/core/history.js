// An item's events in the label log.

import { get } from "./api.js";
import { el, fill, muted } from "./dom.js";
import { chip, count, moment, seconds, words } from "./format.js";

function extent({ points, start, end }) {
  if (points !== null) return `${count(points)} points`;
  if (start === null) return "whole shot";
  return start === end ? `at ${seconds(start)}` : `${seconds(start)} to ${seconds(end)}`;
}

export async function showHistory(element, path) {
  const { items } = await get(path, { limit: 200 });
  const entry = (event) =>
    el(
      "li",
      {},
      event.value ? chip(event.value) : "withdrawn:",
      ` ${extent(event)}`,
      el("div", { class: "muted" }, `${event.author} · ${words(event.source)} · ${moment(event.time)}`),
      event.note && el("q", {}, event.note),
    );
  fill(element, items.length ? el("ol", { class: "history" }, items.map(entry)) : muted("No labels yet."));
}

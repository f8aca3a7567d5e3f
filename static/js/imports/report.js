// What became of an import. It is kept in the tab's history, so that a reload shows it again.

import { get } from "../core/api.js";
import { byId, el, fill, link, table } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { announceImport } from "../core/imports_elsewhere.js";
import { follow } from "../core/jobs.js";
import { passedOver } from "./understood.js";

/**
 * @typedef {{file: string, status: string, message: string, id: number}} Outcome
 * @typedef {{added: number, unchanged: number, notes: string[]}} LabelImport
 */

/** @param {...unknown} content */
function show(...content) {
  fill(byId("report"), content).hidden = false;
  byId("report").scrollIntoView({ block: "nearest" });
}

export function forgetReport() {
  history.replaceState(null, "");
  byId("report").hidden = true;
}

/** @param {LabelImport} labels */
export function reportLabels(labels) {
  history.replaceState({ labels }, "");
  show(el("h2", {}, `${plural(labels.added, "label")} added, ${count(labels.unchanged)} already there`), labels.notes.map((note) => el("p", {}, note)));
}

/**
 * Waits for the job, and shows its outcomes.
 * @param {string} domain
 * @param {{id: number}} job
 * @returns {Promise<string | null>} the address of the one new item, if there is nothing to remark
 */
export async function reportJob(domain, job) {
  history.replaceState({ domain, job: job.id }, "");
  /** @type {{items: Outcome[], passed_over?: string[]}} */
  const { items, passed_over: passed = [] } = await follow(job);
  announceImport();
  const address = (/** @type {number} */ id) => (domain === "orbits" ? `orbits/plots/${id}` : `shots/${id}`);
  const tally = [...Map.groupBy(items, ({ status }) => status)].map(([status, same]) => `${count(same.length)} ${status}`);
  const rows = items
    .toSorted((a, b) => Number(Boolean(b.message)) - Number(Boolean(a.message)))
    .map(({ file, status, message, id }) => [id ? link(address(id), file) : file, status, el("span", { class: status === "failed" ? "error" : null }, message)]);
  show(
    el("div", { class: "row" }, el("h2", { class: "grow" }, tally.join(", ")), el("a", { class: "button primary", href: domain }, domain === "orbits" ? "See the plots" : "See the campaign")),
    passedOver(passed),
    table(["File", "Outcome", "Remark"], rows),
  );
  const [first, ...rest] = items;
  return first?.status === "imported" && !first.message && !rest.length && !passed.length ? address(first.id) : null;
}

export async function restoreReport() {
  const { labels, domain, job } = history.state ?? {};
  if (labels) reportLabels(labels);
  if (job) await reportJob(domain, await get(`jobs/${job}`));
}

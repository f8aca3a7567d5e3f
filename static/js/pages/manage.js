// Mending mistakes and damage: rename, move and remove, the bin, and the check.

import { get, getAll, patch, post, withQuery } from "../core/api.js";
import { isOwner } from "../core/context.js";
import { button, byId, el, fill, link, muted, options, table } from "../core/dom.js";
import { count, fixed, moment, plural } from "../core/format.js";
import { oneAtATime } from "../core/guards.js";
import { lastResult, run } from "../core/jobs.js";
import { notify } from "../core/notices.js";
import { askForName, mayDelete, mayRemove } from "../manage/questions.js";

/** @typedef {{id: number, name: string, domain: string, archived: boolean}} Dataset */
/** @typedef {{id: number, name: string}} Member */
/** @typedef {{id: number, kind: string, name: string, dataset: string, labels: number, created: string}} BinItem */
/** @typedef {{what: string, fault: string, mended: boolean, remedy: string}} Damage */

const ROWS = 10;
const chooser = /** @type {HTMLSelectElement} */ (byId("dataset"));
const search = /** @type {HTMLInputElement} */ (byId("name"));
/** @type {Dataset[]} */
let datasets = [];
/** @type {BinItem[]} */
let binned = [];
let offset = 0;

const chosen = () => datasets.find(({ id }) => String(id) === chooser.value);

/** One change at a time; the page is drawn again whether it worked or not. */
const change = oneAtATime(async (/** @type {() => Promise<unknown>} */ act) => {
  try {
    await act();
  } finally {
    await show();
  }
});

/** @type {(kind: string, id: number) => Promise<void>} */
async function remove(kind, id) {
  if (await mayRemove(await get(`${kind}/${id}/removal`))) await post(`${kind}/${id}/removal`);
}

/** @type {(items: BinItem[]) => Promise<void>} */
async function deleteForGood(items) {
  if (!(await mayDelete(items))) return;
  let bytes = 0;
  // One by one, so that nothing goes that a colleague has removed since this page was drawn.
  for (const { id } of items) bytes += (await run("bin/empty", undefined, { item: id })).freed_bytes;
  notify(`Freed ${fixed(bytes / 1e6, 1)} MB.`);
}

/** @type {(dataset: Dataset, kind: string, member: Member) => unknown[]} */
function memberRow(dataset, kind, { id, name }) {
  const others = datasets.filter((each) => each.domain === dataset.domain && each !== dataset).map((each) => each.name);
  const rename = async () => {
    const typed = await askForName("Rename", `A new name for “${name}”`, name);
    if (typed) await patch(`${kind}/${id}/place`, { name: typed });
  };
  const move = async () => {
    const typed = await askForName("Move", `The dataset for “${name}”, old or new`, "", others);
    if (typed) await patch(`${kind}/${id}/place`, { dataset: typed });
  };
  const actions = Object.entries({ Rename: rename, Move: move, Remove: () => remove(kind, id) });
  return [
    link(kind === "plots" ? `orbits/plots/${id}` : `shots/${id}`, name),
    el("div", { class: "row end" }, isOwner && actions.map(([text, act]) => button(text, () => change(act), { "aria-label": `${text} ${name}` }))),
  ];
}

async function showMembers() {
  const dataset = chosen();
  byId("remove-dataset").toggleAttribute("disabled", !dataset);
  fill(byId("pages"));
  if (!dataset) return fill(byId("members"), muted("Nothing has been imported yet."));
  history.replaceState(null, "", withQuery("manage", { dataset_id: dataset.id }));
  const kind = dataset.domain === "orbits" ? "plots" : "shots";
  search.hidden = kind === "plots";
  const typed = search.value;
  const { items, total } = await get(kind, { dataset_id: dataset.id, name: search.hidden ? null : typed, limit: ROWS, offset });
  if (dataset !== chosen() || typed !== search.value) return;
  if (!items.length && offset) return turnTo(0);
  const rows = items.map((/** @type {Member} */ member) => memberRow(dataset, kind, member));
  fill(byId("members"), total ? table(["Name", ""], rows) : muted(typed && !search.hidden ? "No shot has such a name." : "This dataset is empty."));
  if (total <= ROWS) return;
  fill(
    byId("pages"),
    button("Previous", () => turnTo(offset - ROWS), { disabled: !offset, "data-repeats": "" }),
    button("Next", () => turnTo(offset + ROWS), { disabled: offset + ROWS >= total, "data-repeats": "" }),
    muted(`${count(offset + 1)} to ${count(offset + items.length)} of ${count(total)}`),
  );
}

/** @type {(first: number) => Promise<unknown>} */
function turnTo(first) {
  offset = Math.max(0, first);
  return showMembers();
}

/** @param {BinItem} item */
function binRow(item) {
  const restore = button("Restore", () => change(() => post(`bin/${item.id}/restore`)), { "aria-label": `Restore ${item.name}` });
  const erase = button("Delete", () => change(() => deleteForGood([item])), { "aria-label": `Delete ${item.name}` });
  const what = item.kind === "datasets" ? "a dataset" : `a ${item.kind.slice(0, -1)} of ${item.dataset}`;
  const name = el("div", {}, item.name, el("br"), muted(`${what}, removed ${moment(item.created)}`));
  return [name, count(item.labels), el("div", { class: "row end" }, isOwner && [restore, erase])];
}

async function show() {
  const wanted = chooser.value || new URLSearchParams(location.search).get("dataset_id");
  [datasets, binned] = await Promise.all([getAll("datasets"), getAll("bin")]);
  fill(chooser, options(datasets.map(({ id, name, archived }) => [id, archived ? `${name} (archived)` : name]), wanted));
  byId("empty-bin").hidden = !isOwner || !binned.length;
  fill(byId("bin"), binned.length ? table(["Name", "Labels", ""], binned.map(binRow)) : muted("The bin is empty."));
  await showMembers();
}

async function showReport() {
  const job = await lastResult("workspace.check");
  if (!job) return;
  const { files, damage } = job.result;
  const row = (/** @type {Damage} */ each) => [each.what, each.fault, each.mended ? "mended" : el("strong", {}, "not mended"), each.remedy];
  fill(
    byId("report"),
    el("p", {}, `${moment(job.created)}: the database and ${plural(files, "file")} were checked. ${damage.length ? "This was found:" : "All was sound."}`),
    damage.length > 0 && table(["What", "Fault", "Now", "Remedy"], damage.map(row)),
  );
}

chooser.addEventListener("change", () => turnTo(0));
search.addEventListener("input", () => turnTo(0));
byId("remove-dataset").addEventListener("click", () => change(() => remove("datasets", chosen().id)));
byId("empty-bin").addEventListener("click", () => change(() => deleteForGood(binned)));
byId("check").addEventListener("click", () => change(() => run("check").then(showReport)));
await Promise.all([show(), showReport()]);

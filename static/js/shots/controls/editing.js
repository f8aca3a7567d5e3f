// The keys and forms that change a shot's labels.

import { post } from "../../core/api.js";
import { button, byId, el, fill, onSubmit } from "../../core/dom.js";
import { bind, keyButton } from "../../core/keys.js";
import { keysOf } from "../event_types.js";
import { pointAdded } from "./gestures.js";
import { Refusal, added, merged, relabelled, removed, retimed, split } from "../review/changes.js";
import { isPoint, isSame, rounded, within } from "../review/intervals.js";

/** @import { EventType } from "../event_types.js" */
/** @import { ShotPage } from "../page.js" */
/** @import { Interval } from "../review/intervals.js" */
/** @import { Change } from "../review/lane.js" */

const SIDES = /** @type {const} */ (["start", "end"]);
const times = /** @type {HTMLFormElement} */ (byId("times"));

/** @param {ShotPage} page */
function chosen({ selected }) {
  if (!selected) throw new Refusal("Select an event first: click it, or press ].");
  return selected;
}

/** The key of a point event relabels a selected point, or else adds one. @type {(page: ShotPage, type: EventType) => Change} */
function onTypeKey(page, type) {
  const { selected, pointed } = page;
  if (!type.instant || (selected && isPoint(selected) && selected.event !== type.name)) {
    if (chosen(page).event === type.name && !selected.suggested) throw new Refusal(`It is ${type.name} already.`);
    return relabelled(page.lane, selected, type);
  }
  if (pointed === null) throw new Refusal(`To add ${type.name}, point at its time and press its key, or double-click in its row.`);
  // Nothing is selected, so that the next such key adds a point too.
  return { ...pointAdded(page, type.name, pointed), select: null };
}

/** Of the selected type, or else of the first that has room in the middle of the view. @param {ShotPage} page */
function addedInMiddle(page) {
  const { view, selected, lane } = page;
  const [start, middle, end] = [1 / 3, 1 / 2, 2 / 3].map((share) => rounded(view[0] + share * (view[1] - view[0])));
  if (selected && isPoint(selected)) return pointAdded(page, selected.event, middle);
  const type = page.shownTypes.find(({ name, instant }) => instant || !within(lane.row(name), [start, end]).length);
  if (!type || (type.instant && page.shownTypes.some(({ instant }) => !instant))) throw new Refusal("No row is free in the middle of the view. Drag in an empty part of a row.");
  return type.instant ? pointAdded(page, type.name, middle) : added(lane, { event: type.name, start, end });
}

/** @param {ShotPage} page */
function showTypes(page) {
  const taken = [...document.querySelectorAll("[data-key]:not(#relabel *)")].map((key) => key.getAttribute("data-key"));
  const keys = keysOf(page.types, taken);
  const typeButton = (/** @type {EventType} */ type) => {
    const title = type.instant ? `Add at the pointer: ${type.words}` : `Relabel the interval: ${type.words}`;
    const [act, more] = [() => page.edit(() => onTypeKey(page, type)), { class: "coloured", style: { "--colour": type.colour }, title }];
    return keys.has(type.name) ? keyButton(keys.get(type.name), type.name, act, more) : button(type.name, act, more);
  };
  const box = (/** @type {EventType} */ { name, words }) =>
    el("label", { title: words }, el("input", { type: "checkbox", checked: !page.hidden.has(name), onchange: () => page.showRow(name, page.hidden.has(name)) }), name);
  const hidden = page.types.filter(({ name }) => page.hidden.has(name)).map(({ name }) => name);
  fill(byId("relabel"), page.shownTypes.map(typeButton));
  fill(byId("shown-rows"), page.types.map(box));
  fill(byId("hidden-rows"), hidden.length ? `Hidden, and left out of Accept: ${hidden.join(", ")}` : null);
}

/** @param {Interval} selected */
function fillTimes(selected) {
  for (const side of SIDES) times[side].value = selected ? rounded(selected[side]) : "";
  times.end.hidden = Boolean(selected) && isPoint(selected);
  for (const control of [...times.elements, byId("remove")]) control.toggleAttribute("disabled", !selected);
  for (const id of ["split", "merge"]) byId(id).toggleAttribute("disabled", !selected || isPoint(selected));
}

/**
 * Saves times that were typed. Returns false if there is something to read first.
 * @param {ShotPage} page
 */
export function applyTypedTimes(page) {
  const { selected, limits } = page;
  const typed = SIDES.filter((side) => selected && times[side].valueAsNumber !== rounded(selected[side])).map((side) => [side, times[side].valueAsNumber]);
  if (!typed.length) return true;
  const wanted = isPoint(selected) ? { start: times.start.valueAsNumber, end: times.start.valueAsNumber } : Object.fromEntries(typed);
  const change = page.edit(() => retimed(page.lane, selected, wanted, { limits }));
  if (change && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  return Boolean(change) && !change.remark;
}

/** @param {ShotPage} page */
export function offerEditing(page) {
  const [note, newType] = [/** @type {HTMLInputElement} */ (byId("note")), /** @type {HTMLFormElement} */ (byId("new-event"))];
  /** @type {Interval} */
  let filled;
  page.on("select", () => {
    // An answer from the server must not wipe times that are being typed.
    if (!isSame(filled, page.selected)) fillTimes((filled = page.selected));
    if (note.value !== page.review.note) note.value = page.review.note;
  });
  page.on("types", () => showTypes(page));
  note.addEventListener("input", () => (page.review.note = note.value));
  note.addEventListener("keydown", ({ key }) => key === "Enter" && note.blur());
  times.addEventListener("keydown", ({ key }) => key === "Escape" && fillTimes(page.selected));
  onSubmit(times, () => applyTypedTimes(page));
  onSubmit(newType, async (/** @type {Record<string, string>} */ { name, instant }) => {
    await post("shots/event-types", { name, instant: Boolean(instant) });
    newType.reset();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    await page.reload();
  });
  bind({
    draw: () => page.edit(() => addedInMiddle(page)),
    split: () => page.edit(() => split(chosen(page), page.pointed, 2 * page.pixelSeconds)),
    merge: () => page.edit(() => merged(page.lane, chosen(page))),
    remove: () => page.edit(() => removed(chosen(page))),
  });
  showTypes(page);
}

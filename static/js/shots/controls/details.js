// The shot page's text: its title, its summary, its history, and the reason for what is selected.

import { get } from "../../core/api.js";
import { byId, facts, fill, simulatedBadge } from "../../core/dom.js";
import { brief, chip, milliseconds, percent, seconds, sureness } from "../../core/format.js";
import { showHistory } from "../../core/history.js";
import { STATES, capitalised } from "../event_types.js";
import { isPoint, isSame, overlap } from "../review/intervals.js";

/** @import { ShotPage } from "../page.js" */
/** @import { Interval } from "../review/intervals.js" */

const SAME_POINT_SECONDS = 0.001;

/** @type {(value: number, unit: string) => string} */
function measured(value, unit) {
  if (unit === "s") return Math.abs(value) < 0.05 ? milliseconds(value) : seconds(value);
  return unit === "Hz" && value >= 1000 ? `${brief(value / 1000)} kHz` : `${brief(value, 4)} ${unit}`;
}

/** @param {ShotPage} page */
function showTitle({ shot, isBlind, review }) {
  document.title = `${shot.name} · Fluxmark`;
  fill(byId("name"), `Shot ${shot.name}`, simulatedBadge(shot.simulated));
  byId("state").textContent = `${isBlind ? "blind second opinion, " : ""}${STATES[review.labels.state]}`;
}

/** @param {ShotPage} page */
function showSummary({ shot, types }) {
  const known = types.flatMap(({ summaries }) => summaries).filter(({ name }) => typeof shot.summary[name] === "number");
  const values = known.map(({ name, words, unit }) => [capitalised(words), measured(shot.summary[name], unit)]);
  fill(byId("summary"), facts({ ...Object.fromEntries(values), Doubt: percent(shot.doubt) }));
}

/** The model's event at the same place. @type {(page: ShotPage, selected: Interval) => Promise<*>} */
async function predicted(page, selected) {
  const { event, start, end } = selected;
  if (isPoint(selected) && !page.isBlind) {
    const near = { event, lane: "default", start: start - SAME_POINT_SECONDS, end: end + SAME_POINT_SECONDS };
    const { items } = await get(`shots/${page.shot.id}/points`, near);
    const distance = (/** @type {{ time: number }} */ { time }) => Math.abs(time - start);
    return items.sort((/** @type {*} */ first, /** @type {*} */ second) => distance(first) - distance(second))[0];
  }
  const shared = (/** @type {Interval} */ other) => Math.min(end, other.end) - Math.max(start, other.start);
  return page.model.intervals.filter((other) => other.event === event && overlap(other, selected)).sort((first, second) => shared(second) - shared(first))[0];
}

/** @param {ShotPage} page */
async function showReason(page) {
  const [{ selected, pickedUnknown, shot }, reason] = [page, byId("reason")];
  if (pickedUnknown) fill(reason, chip(pickedUnknown.event), ` The model cannot tell here: ${pickedUnknown.reason}.`);
  else if (!selected) fill(reason, "Click an event, or press ].");
  if (!selected) return;
  const extent = isPoint(selected) ? `at ${seconds(selected.start)}` : `for ${milliseconds(selected.end - selected.start)}`;
  fill(reason, chip(selected.event), ` ${extent}, ${selected.suggested ? "suggested" : "labelled"}. `);
  const own = reason.firstChild;
  const model = await predicted(page, selected);
  const isCurrent = reason.firstChild === own && page.shot === shot && isSame(page.selected, selected);
  if (model && isCurrent) reason.append(`The model is ${sureness(model.confidence)} sure${model.reason ? `: ${model.reason}` : ""}.`);
}

/** @param {ShotPage} page */
export function showDetails(page) {
  const history = /** @type {HTMLDetailsElement} */ (byId("history-details"));
  const updateHistory = () => history.open && showHistory(byId("history"), `shots/${page.shot.id}/labels`);
  /** @type {number} */
  let summarised;
  history.addEventListener("toggle", updateHistory);
  page.on("select", () => {
    showTitle(page);
    showReason(page);
  });
  if (page.isBlind) return;
  page.on("shot", () => {
    summarised = page.review.labels.base;
    showSummary(page);
    updateHistory();
  });
  page.on("labels", async () => {
    const { shot, review } = page;
    updateHistory();
    if (summarised === review.labels.base) return;
    summarised = review.labels.base;
    shot.summary = (await get(`shots/${shot.id}`).catch(() => shot)).summary;
    showSummary(page);
  });
}

// The keys that change only what is looked at: the view, the selection and the comparison.

import { query, remember } from "../../core/context.js";
import { byId } from "../../core/dom.js";
import { bind } from "../../core/keys.js";
import { notify } from "../../core/notices.js";
import { loadColouring } from "../colouring.js";
import { byStart, isPoint, nearest } from "../review/intervals.js";

/** @import { ShotPage } from "../page.js" */
/** @import { Span } from "../review/intervals.js" */

const CLOSE_LOOK_SECONDS = 0.015;

/** @type {(time: number) => Span} */
export const around = (time) => [time - CLOSE_LOOK_SECONDS, time + CLOSE_LOOK_SECONDS];

/** @param {ShotPage} page */
function offerDoubts(page) {
  let place = -1;
  page.on("shot", () => (place = -1));
  byId("doubtful").addEventListener("click", () => {
    const times = page.shot.doubtful_times;
    if (!times.length) return notify("The model doubts no transition in this shot.");
    const time = times[(place += 1) % times.length];
    page.look(around(time));
    const near = [...page.lane.rows.values()].map((row) => nearest(row, time + 1e-7, 1e-6)).filter(Boolean);
    return page.pick(near.sort(byStart).at(-1));
  });
}

/** Another method gets a row of its own and colours the signals. It never enters the review. @param {ShotPage} page */
function offerComparison(page) {
  const method = /** @type {HTMLSelectElement} */ (byId("method"));
  async function compare() {
    const [{ shot }, { value, selectedOptions }] = [page, method];
    remember({ colouring: value });
    byId("clusters").ariaPressed = String(value === "kmeans");
    const timeline = value === "kmeans" ? (await loadColouring([shot.id])).timelines[shot.id] : shot.timelines[value];
    if (shot !== page.shot || value !== method.value) return;
    page.compared = timeline && { ...timeline, name: selectedOptions[0].text };
    const reason = timeline && !timeline.intervals.length && timeline.cannot_tell[0]?.reason;
    byId("compared").textContent = timeline ? (reason ? `It cannot tell: ${reason}.` : "It is shown for comparison. Accept does not save it.") : "";
    page.draw();
  }
  method.value = query.get("colouring") ?? "";
  method.addEventListener("change", compare);
  page.on("shot", () => method.value && compare());
  byId("clusters").addEventListener("click", () => {
    method.value = method.value === "kmeans" ? "" : "kmeans";
    compare();
  });
}

/** @param {ShotPage} page */
export function offerLooking(page) {
  const { signals } = page;
  const step = (/** @type {1 | -1} */ direction) => () => {
    // With a hundred crashes between two intervals, the keys would never reach the second.
    const { selected } = page;
    const lasting = page.lane.only((event) => !page.types.find(({ name }) => name === event).instant);
    const lane = selected && isPoint(selected) ? page.lane.only((event) => event === selected.event) : lasting;
    page.pick(lane.beside(selected, direction) ?? page.lane.beside(selected, direction));
    page.reveal();
  };
  bind({
    "select-previous": step(-1),
    "select-next": step(1),
    left: () => signals.pan(-0.25),
    right: () => signals.pan(0.25),
    in: () => signals.zoom(0.5),
    out: () => signals.zoom(2),
    whole: () => page.look(page.limits),
    fit() {
      if (!page.selected) return;
      const { start, end } = page.selected;
      page.look(start === end ? around(start) : [start - (end - start) / 10, end + (end - start) / 10]);
    },
  });
  if (page.isBlind) return;
  offerDoubts(page);
  offerComparison(page);
}

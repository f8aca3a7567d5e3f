// The model's lane above the reviewer's, each with a row for every event type, and the overview.

import { byId, el, fill } from "../core/dom.js";
import { dragAlong } from "./drag.js";
import { isSame, movedBoundary, replaced, rounded } from "./edits.js";
import { css, place, span, stackedSpans } from "./spans.js";

export class Lanes {
  /** `page` offers `select`, `preview`, `commit` and `look`. */
  constructor(page) {
    this.page = page;
    byId("overview").addEventListener("pointerdown", (down) => this.dragOverview(down));
  }

  draw(state) {
    this.state = state;
    this.pixels = byId("overview").clientWidth;
    const { model, events, intervals, isSuggested } = state;
    const modelEvents = model && new Set([...[...events].slice(0, 3), ...model.intervals.map(({ event }) => event)]);
    fill(
      byId("lanes"),
      model && [heading(`Model: ${state.methodName}`), [...modelEvents].map((event) => this.modelRow(event))],
      heading(isSuggested ? "Reviewer: the model's suggestion, until you accept or edit it" : "Reviewer"),
      events.map((event) => this.reviewerRow(event)),
      Object.entries(state.opinions).map(([name, its]) => [heading(`Second opinion: ${name}`), row("", {}, stackedSpans(its, state.view, this.pixels))]),
    );
    const [from, to] = state.view.map((time) => place(time, state.limits));
    fill(
      byId("overview"),
      stackedSpans(intervals, state.limits, this.pixels),
      state.doubtful.map((time) => el("div", { class: "doubt", style: { left: css(place(time, state.limits)) }, title: "A doubtful transition" })),
      el("div", { class: "view", style: { left: css(from), width: css(to - from) } }),
    );
  }

  bar(interval, lane, more = {}) {
    const { view, selected } = this.state;
    const bar = span(interval, view, this.pixels, more);
    bar?.classList.toggle("selected", selected?.lane === lane && isSame(selected, interval));
    bar?.addEventListener("pointerdown", (down) => {
      down.stopPropagation();
      this.page.select({ ...interval, lane });
    });
    return bar;
  }

  modelRow(event) {
    const { intervals, cannot_tell: blind } = this.state.model;
    const its = (list) => list.filter((interval) => interval.event === event);
    return row(event, {}, [
      its(blind).map((interval) => this.bar(interval, "cannot tell", { kind: "cannot-tell", text: "cannot tell" })),
      its(intervals).map((interval) => this.bar(interval, "model")),
    ]);
  }

  reviewerRow(event) {
    const { intervals, isSuggested, mayEdit } = this.state;
    const its = intervals.filter((interval) => interval.event === event);
    const editing = mayEdit ? { class: "track editable", onpointerdown: (down) => this.drawNew(down, event) } : {};
    return row(event, { "data-event": event, ...editing }, [
      its.map((interval) => this.bar(interval, "reviewer", { kind: isSuggested ? "suggested" : "" })),
      mayEdit && its.map((interval) => ["start", "end"].map((side) => this.edge(interval, side))),
    ]);
  }

  edge(interval, side) {
    const at = place(interval[side], this.state.view);
    if (at < 0 || at > 1) return null;
    const onpointerdown = (down) => {
      down.stopPropagation();
      const { intervals, limits } = this.state;
      this.edit(down, (time, _, { shiftKey }) => [movedBoundary(intervals, interval, side, time, limits, shiftKey), { ...interval, [side]: time }]);
    };
    return el("div", { class: "edge", "data-side": side, style: { left: css(at) }, onpointerdown });
  }

  drawNew(down, event) {
    const { intervals, limits } = this.state;
    this.edit(down, (...times) => {
      const [start, end] = times.slice(0, 2).map((time) => rounded(Math.min(limits[1], Math.max(limits[0], time)))).sort((a, b) => a - b);
      return [start < end ? replaced(intervals, null, { event, start, end }) : intervals, { event, start, end }];
    });
  }

  /** `outcome` gives the intervals for a pointer position, and the one to select. */
  edit(down, outcome) {
    const { shotId } = this.state;
    const isSameShot = () => this.state.shotId === shotId; // a key may move on in mid-drag
    let result;
    dragAlong(down, byId("overview"), this.state.view, {
      move: (...position) => isSameShot() && this.page.preview((result = outcome(...position))[0]),
      end: (wasDragged) => wasDragged && result && isSameShot() && this.page.commit(...result),
    });
  }

  dragOverview(down) {
    const { view, limits } = this.state;
    const half = (view[1] - view[0]) / 2;
    const centre = (time) => this.page.look([time - half, time + half]);
    dragAlong(down, byId("overview"), limits, { move: centre, end: (_, time) => centre(time) });
  }
}

const heading = (text) => el("div", { class: "heading" }, text);
const row = (event, properties, bars) => [el("div", { class: "name", title: event }, event), el("div", { class: "track", ...properties }, bars.flat(2))];

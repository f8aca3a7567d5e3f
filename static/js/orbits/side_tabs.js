// The review page's side panel. Only the open tab is fetched, and never before the orbit is drawn.

import { PaintedChart } from "../charts/painted_chart.js";
import { latestOnly } from "../core/api.js";
import { byId, fill, muted } from "../core/dom.js";
import { showHistory } from "../core/history.js";
import { showWhy } from "./why.js";

const TABS = ["why", "curves", "history"];

export class SideTabs {
  constructor() {
    this.open = "why";
    this.get = latestOnly();
    this.curves = new PaintedChart(byId("curves"));
    for (const tab of TABS) byId(`show-${tab}`).addEventListener("click", () => this.choose(tab));
  }

  choose(open) {
    this.open = open;
    for (const tab of TABS) {
      byId(`show-${tab}`).ariaPressed = String(tab === open);
      byId(tab).hidden = tab !== open;
    }
    if (this.derived) return this.show(this.derived);
  }

  async show(derived) {
    this.derived = derived;
    const [path, { points }] = [`orbits/${derived.orbit_id}`, derived];
    if (this.open === "history") await showHistory(byId("history"), `${path}/labels`);
    else if (this.open === "curves") await this.curves.show(await this.get(`${path}/curves/figure`, { points }), "curves");
    else if (!derived.probabilities) fill(byId("why"), muted("The model cannot judge this orbit."));
    else {
      fill(byId("why"));
      const why = await this.get(`${path}/explanation`, { points });
      if (this.derived === derived) showWhy(byId("why"), why);
    }
  }
}

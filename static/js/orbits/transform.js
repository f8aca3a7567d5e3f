// The plot page's panel for ι: the punctures per turn, a rough value, and the candidates.

import { patch } from "../core/api.js";
import { button, byId, fill, muted, onSubmit, valuesOf } from "../core/dom.js";
import { count } from "../core/format.js";
import { oneAtATime } from "../core/guards.js";

/**
 * @typedef {{added_turns: number, axis_iota: ?number, edge_iota: ?number}} Candidate
 * @typedef {object} Plot
 * @property {number} id
 * @property {number} dataset_id
 * @property {string} geometry
 * @property {string} section
 * @property {?number} field_periods
 * @property {?{place: string, iota: number}} anchor
 * @property {?number} added_turns
 * @property {?string} iota_source
 * @property {string} iota_note
 * @property {Candidate[]} iota_candidates
 * @property {string[]} notes
 */

/** @param {Plot} plot */
const roughValueOf = ({ anchor }) => ({ kind: `${anchor?.place ?? "axis"}_iota`, value: anchor ? String(Number(anchor.iota.toPrecision(4))) : "" });

/** @param {Plot} plot */
function explanation({ iota_source: source, iota_note: note, iota_candidates: candidates, anchor }) {
  if (source || !candidates.length) return note;
  const cause = anchor ? "The rough value does not single out one profile." : "Punctures do not show whole turns.";
  return `${cause} Pick ι, from the innermost line to the outermost:`;
}

export class TransformPanel {
  /** @param {() => Promise<void>} showPlot */
  constructor(showPlot) {
    this.form = /** @type {HTMLFormElement} */ (byId("transform"));
    this.showPlot = showPlot;
    /** @type {Plot} */
    this.plot = null;
    this.choose = oneAtATime((/** @type {?number} */ turns) => this.change({ added_turns: turns }));
    onSubmit(this.form, () => this.change(this.entered()));
    byId("whole-dataset").onclick = oneAtATime(() => this.changeDataset());
  }

  /** @param {Plot} plot */
  show(plot) {
    this.plot = plot;
    const values = { ...roughValueOf(plot), field_periods: plot.field_periods ?? "", section: plot.section };
    for (const [name, value] of Object.entries(values)) this.form[name].value = value;
    this.form.section.closest("label").hidden = plot.geometry !== "slab";
    this.form.field_periods.closest("label").hidden = plot.section === "theta";
    const offersChoice = [null, "chosen"].includes(plot.iota_source);
    const hadFocus = byId("candidates").contains(document.activeElement) && document.activeElement.id;
    fill(byId("iota-note"), [...plot.notes, explanation(plot)].join(" "));
    fill(byId("candidates"), offersChoice && plot.iota_candidates.map((each) => this.candidateButton(each)));
    if (hadFocus) byId(hadFocus)?.focus();
  }

  /** @param {Candidate} candidate */
  candidateButton({ added_turns: turns, axis_iota: inner, edge_iota: outer }) {
    const isChosen = turns === this.plot.added_turns;
    const more = { id: `candidate${turns}`, "aria-pressed": isChosen, title: isChosen ? "Take this choice back" : null };
    return button(`${inner ?? "∞"} to ${outer ?? "∞"}`, () => this.choose(isChosen ? null : turns), more);
  }

  /** The rough value is sent only if it was edited, since it replaces a chosen candidate. */
  entered() {
    const { kind, value, ...settings } = valuesOf(this.form);
    const shown = roughValueOf(this.plot);
    const isEdited = kind !== shown.kind || (value ?? "") !== shown.value;
    return isEdited ? { ...settings, [String(kind)]: value } : settings;
  }

  /** @param {object} changes */
  async change(changes) {
    this.plot = await patch(`plots/${this.plot.id}`, changes);
    // Not awaited: the form must take the next value while the chains are still being surveyed.
    this.showPlot();
  }

  /** An empty field leaves the other plots as they are. A chosen candidate is the rough value. */
  async changeDataset() {
    if (!this.form.reportValidity()) return;
    const { kind, value, ...settings } = valuesOf(this.form);
    const chosen = this.plot.iota_candidates.find((each) => each.added_turns === this.plot.added_turns);
    const rough = chosen && !(String(kind) in this.entered()) ? { axis_iota: chosen.axis_iota } : { [String(kind)]: value };
    const changes = Object.entries({ ...settings, ...rough }).filter(([name, given]) => given !== null && (name !== "section" || this.plot.geometry === "slab"));
    const { items } = await patch(`datasets/${this.plot.dataset_id}/plots`, Object.fromEntries(changes));
    await this.showPlot();
    const settled = items.filter((/** @type {Plot} */ plot) => plot.iota_source).length;
    byId("iota-note").append(muted(` It is settled in ${count(settled)} of the dataset's ${count(items.length)} plots.`));
  }
}

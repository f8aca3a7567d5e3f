// The event types on the models page: how well each is learned, what to review next, and tidying.

import { get, getAll } from "../core/api.js";
import { context, mayReview } from "../core/context.js";
import { button, el, fill, link, muted, options, table } from "../core/dom.js";
import { percent, plural } from "../core/format.js";
import { run } from "../core/jobs.js";
import { ask } from "../core/notices.js";
import { courseOf } from "./drawings.js";

/** @typedef {{ run: string, outcome: keyof typeof OUTCOMES, shots: number, events: number, precision: number, recall: number }} Round */
/** @typedef {{ event: string, built_in: boolean, learned: boolean, signals: string[], rounds: Round[] }} Progress */
/** @typedef {{ name: string, instant: boolean, retired: boolean, former_names: string[] }} OwnType */

const NEXT_SHOTS = 3;
const OUTCOMES = {
  new: "learned",
  better: "better than before",
  same: "as good as before",
  worse: "worse, so not used",
  unscored: "needs a second shot to be scored",
  "too few": "too little to learn from",
};

/** @param {Round[]} rounds @param {"precision" | "recall"} measure */
function scoreOf(rounds, measure) {
  const scored = rounds.filter((round) => round[measure] !== null);
  const title = scored.map((round) => `${round.run}, ${plural(round.shots, "shot")}: ${percent(round[measure])}`).join("\n");
  return el("span", { class: "row tight", title }, percent(rounds.at(-1)?.[measure]) ?? "–", courseOf(scored.map((round) => round[measure])));
}

/** @param {string} event */
function nextShotsFor(event) {
  const cell = el("span", { class: "row tight" });
  const shotLink = (/** @type {{ shot_id: number, shot: string, reason: string }} */ next) => Object.assign(link(`shots/${next.shot_id}`, next.shot), { title: next.reason });
  get("shots/teaching/next", { event, limit: NEXT_SHOTS }).then(({ items }) => fill(cell, items.length ? items.map(shotLink) : "–"));
  return cell;
}

/**
 * @param {HTMLElement} panel
 * @param {() => Promise<void>} showAll Draws the whole page again, since a change also changes the runs.
 */
export async function showTypes(panel, showAll) {
  /** @type {[Progress[], OwnType[], { name: string, instant: boolean }[]]} */
  const [progress, own, types] = await Promise.all([getAll("shots/teaching"), getAll("shots/event-types/own"), getAll("shots/event-types")]);

  const change = async (/** @type {string} */ action, /** @type {object} */ body) => {
    await run(`shots/event-types/${action}`, body);
    await showAll();
  };
  const rename = async (/** @type {OwnType} */ { name: event }) => {
    const name = el("input", { value: event, maxLength: 40 });
    // Enter would press the dialog's first button, which is Cancel.
    name.addEventListener("keydown", (/** @type {KeyboardEvent} */ pressed) => pressed.key === "Enter" && (pressed.preventDefault(), name.closest("dialog").close("Rename")));
    const chosen = ask(`Rename ${event}`, [el("label", {}, "New name", name), muted("Its labels and models follow, and imports still know the former name.")], ["Cancel", "Rename"]);
    name.select();
    if ((await chosen) === "Rename") await change("rename", { event, name: name.value });
  };
  const merge = async (/** @type {OwnType} */ { name: event, instant }) => {
    const into = el("select", {}, options([["", "choose a type"], ...types.filter((type) => type.instant || !instant).map(({ name }) => name)]));
    const warning = muted(`The labels of ${event}, and the time that was searched for it, become those of that type. This cannot be undone.`);
    if ((await ask(`Merge ${event}`, [el("label", {}, "Into", into), warning], ["Cancel", "Merge"])) === "Merge" && into.value) await change("merge", { event, into: into.value });
  };
  const actionsOf = (/** @type {OwnType} */ type) =>
    type && mayReview && [
      !type.retired && button("Rename", () => rename(type)),
      !type.retired && context.role === "owner" && button("Merge", () => merge(type)),
      button(type.retired ? "Restore" : "Retire", () => change("retire", { event: type.name, retired: !type.retired })),
    ];

  const rowOf = (/** @type {Progress} */ { event, built_in: isBuiltIn, learned, signals, rounds }) => {
    const [last, type] = [rounds.at(-1), own.find(({ name }) => name === event)];
    const model = signals.length ? `reads ${signals.join(" and ")}` : learned ? "refitted" : isBuiltIn ? "as shipped" : "none yet";
    return [
      el("b", { title: type?.former_names.length ? `Formerly ${type.former_names.join(", ")}` : null }, event),
      model,
      last && `${plural(last.events, "event")} in ${plural(last.shots, "shot")}`,
      scoreOf(rounds, "precision"),
      scoreOf(rounds, "recall"),
      last && `${last.run}: ${OUTCOMES[last.outcome]}`,
      nextShotsFor(event),
      el("div", { class: "row tight" }, actionsOf(type)),
    ];
  };
  const retiredRow = (/** @type {OwnType} */ type) => [muted(type.name), muted("retired"), ...Array(5).fill(null), el("div", {}, actionsOf(type))];
  const headings = ["Type", "Model in use", "Reviewed", "Precision", "Recall", "Last run", "Review next", ""];
  fill(panel, table(headings, [...progress.toSorted((a, b) => Number(a.built_in) - Number(b.built_in)).map(rowOf), ...own.filter(({ retired }) => retired).map(retiredRow)]));
}

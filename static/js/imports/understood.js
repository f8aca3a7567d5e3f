// What the preview understood of the files, in words.

import { byId, el, facts, fill, muted } from "../core/dom.js";
import { brief, count, plural, seconds } from "../core/format.js";

const MOST_LISTED = 12;

/** @param {string[]} texts */
function listed(texts) {
  const rest = texts.length - MOST_LISTED;
  return texts.slice(0, MOST_LISTED).join("; ") + (rest > 0 ? ` and ${count(rest)} more` : "") || null;
}

/** @param {any} plot */
const plotFacts = (plot) => ({
  Format: plot.format,
  Orbits: `${count(plot.orbits)} of up to ${plural(plot.longest, "point")}${plot.lost ? `, ${plot.lost} lost` : ""}`,
  Axis: plot.geometry === "slab" ? "none, a slab" : `${brief(plot.axis[0], 5)}, ${brief(plot.axis[1], 5)}${plot.axis_given ? "" : " (estimated)"}`,
  Plane: plot.planes > 1 ? `${plot.plane}, of 0 to ${plot.planes - 1}` : null,
});

/**
 * @param {import("./role_choices.js").ShotPreview & {start: number, end: number, time_axes: string[],
 *   signals: {name: string, role: string, rate: number}[]}} shot
 */
function shotFacts(shot) {
  const roles = Object.entries(shot.roles).map(([role, [main, ...rest]]) => {
    const { rate } = shot.signals.find(({ name }) => name === main.signal);
    const placed = [main, ...rest].filter(({ phi, theta, r, z }) => [phi, theta, r, z].some(Number.isFinite));
    const others = rest.length ? ` and ${count(rest.length)} more (${count(placed.length)} with a position)` : "";
    return `${role}: ${main.signal}, ${brief(rate / 1000)} kHz${others}`;
  });
  return {
    Format: shot.format,
    Time: `${seconds(shot.start)} to ${seconds(shot.end)}`,
    "Time axes": listed(shot.time_axes),
    Arrays: listed(Object.entries(shot.arrays).map(([name, channels]) => `${name} (${plural(channels.length, "channel")})`)),
    Roles: listed(roles) ?? "none; choose them on the right",
    "Only drawn": listed(shot.signals.filter(({ role }) => !role).map(({ name }) => name)),
  };
}

/** @param {string[]} paths */
export const passedOver = (paths) =>
  paths.length > 0 && el("details", { open: paths.length <= MOST_LISTED }, el("summary", {}, `${plural(paths.length, "file")} passed over`), paths.map((path) => el("div", { class: "muted" }, path)));

/**
 * @param {"orbits" | "shots"} domain
 * @param {{items: any[], failures: {message: string}[], total: number, passed_over: string[]}} preview
 */
export function showUnderstood(domain, { items, failures, total, passed_over: passed }) {
  const [noun, nouns, factsOf] = domain === "orbits" ? ["plot", "Poincaré plots", plotFacts] : ["shot", "shots", shotFacts];
  const unshown = total - items.length - failures.length;
  fill(byId("understood"), `What was understood, of ${plural(total, noun)}`);
  fill(
    byId("files"),
    failures.map(({ message }) => el("p", { class: "error" }, message)),
    !items.length && muted(`These were read as ${nouns}. Other files have their own zones above.`),
    items.map((item) => el("div", {}, el("h3", {}, item.name), facts({ ...factsOf(item), Note: item.notes.join(" ") || null }))),
    unshown > 0 && muted(`And ${count(unshown)} more.`),
    passedOver(passed),
  );
}

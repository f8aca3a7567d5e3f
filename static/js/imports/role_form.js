// The form in which a user gives signals their roles, one kind of file at a time.

import { roles } from "../core/context.js";
import { button, byId, el, fill, options } from "../core/dom.js";
import { plural } from "../core/format.js";
import { pickChannels } from "./channel_picker.js";

/** @typedef {import("./role_choices.js").RoleChoices} RoleChoices */

const SEVERAL = "\0"; // no signal has this name

/**
 * @param {RoleChoices} choices
 * @param {string} kind
 * @param {(kind: string) => unknown} onChange after a choice, or a turn to another kind
 */
export function showRoles(choices, kind, onChange) {
  const focused = document.activeElement?.ariaLabel;
  const kinds = [...choices.examples].map(([each, { name, format }]) => [each, `${name} (${format})`]);
  const kindMenu = el("select", { "aria-label": "Kind of file", onchange: () => onChange(kindMenu.value) }, options(kinds, kind));
  fill(
    byId("roles"),
    kinds.length > 1 && el("label", { class: "kinds" }, "Roles in files like", kindMenu),
    roles.map((/** @type {string} */ role) => roleRow(choices, kind, role, () => onChange(kind))),
  );
  const controls = /** @type {HTMLElement[]} */ ([...byId("roles").querySelectorAll("select, button")]);
  controls.find(({ ariaLabel }) => ariaLabel === focused)?.focus();
}

/**
 * @param {RoleChoices} choices
 * @param {string} kind
 * @param {string} role
 * @param {() => unknown} onChange
 */
function roleRow(choices, kind, role, onChange) {
  const { available, arrays } = choices.examples.get(kind);
  const [names, channels] = [choices.namesIn(kind, role), choices.channelsIn(kind, role)];
  const inArrays = new Set(Object.values(arrays).flat());
  const offered = [
    ["", "none"],
    ...(names.length > 1 ? [[SEVERAL, plural(channels.length, "channel")]] : []),
    ...Object.entries(arrays).map(([name, its]) => [name, `${name} (${plural(its.length, "channel")})`]),
    ...new Set([...available.filter((name) => !inArrays.has(name)), ...(names.length === 1 && !Object.hasOwn(arrays, names[0]) ? names : [])]),
  ];
  /** @param {string[] | null} chosen */
  function choose(chosen) {
    if (!chosen) return;
    choices.choose(kind, role, chosen);
    onChange();
  }
  const menu = el("select", { "aria-label": role, onchange: () => choose([menu.value].filter(Boolean)) }, options(offered, names.length > 1 ? SEVERAL : names[0]));
  const several = async () => choose(await pickChannels(role, available, channels));
  return [el("span", { class: "muted" }, role), menu, button("Several", several, { "aria-label": `Several channels as ${role}` })];
}

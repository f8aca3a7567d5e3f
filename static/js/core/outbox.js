// Decisions wait here, in the browser's own storage, until the server has them on disk.
// Each has a name of its own, so sending it again can never save it twice.

import { patiently, request } from "./api.js";
import { context } from "./context.js";
import { plural } from "./format.js";
import { notify, warn } from "./notices.js";
import { resolveOrbitClashes } from "./clash.js";
import { resolveShotClash } from "../shots/clash.js";

const PREFIX = `fluxmark/${context.workspace}/${context.name}/`;
const DECISION = `${PREFIX}decision/`;

const waiting = Object.keys(localStorage)
  .filter((key) => key.startsWith(DECISION))
  .map((key) => JSON.parse(localStorage[key]))
  .sort((a, b) => a.order - b.order);
const listeners = new Map();
let sending = null;

const randomName = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");
const thisTab = (sessionStorage.tab ??= randomName());

// The events that each tab wrote itself. A decision made before the answer to the previous one
// arrived has an older base, yet has overlooked nothing; one left by another tab may have.
const seen = JSON.parse(sessionStorage[`${PREFIX}seen`] ?? "{}");
const seenKey = (tab, domain, subject, points, isOpinion) => [tab, domain, subject, points, Boolean(isOpinion)].join("/");

function noteSeen({ tab }, events) {
  // A correction of a mode's numbers is in neither of the lanes that a page decides on.
  for (const event of events.filter(({ lane }) => !lane || lane === context.name)) seen[seenKey(tab, event.domain, event.subject_id, event.points, event.lane)] = event.id;
  sessionStorage[`${PREFIX}seen`] = JSON.stringify(seen);
}

function rebased({ body, shot, tab }) {
  const newest = (base, ...key) => Math.max(base ?? 0, seen[seenKey(tab, ...key)] ?? 0) || null;
  if (shot) return { ...body, base: newest(body.base, "shots", shot, null, body.second_opinion) };
  const labels = body.labels?.map((label) => ({
    ...label,
    base: newest(label.base, "orbits", label.orbit_id, label.points),
    bases: Object.fromEntries(
      Object.entries(label.bases ?? {}).map(([points, base]) => [points, newest(base, "orbits", label.orbit_id, points)]),
    ),
  }));
  return { ...body, labels };
}

/** Returns at once with the decision's name; `saved` resolves to the answer, or null if refused or given up. */
export function submit(subject, method, path, body = {}, shot = null) {
  const action = randomName();
  const order = Math.max(Date.now(), (waiting.at(-1)?.order ?? 0) + 1);
  const decision = { subject, method, path, body: { ...body, action }, shot, order, tab: thisTab };
  localStorage[DECISION + action] = JSON.stringify(decision);
  waiting.push(decision);
  const saved = new Promise((resolve) => listeners.set(action, resolve));
  flush();
  return { action, saved };
}

export const submitUndo = (action) => submit("undo", "POST", `actions/${action}/undo`);

/** Resolves once nothing is waiting. */
export function flush() {
  if (waiting.length) sending ??= sendAll();
  return sending ?? Promise.resolve();
}

async function sendAll() {
  document.body.dataset.saving = "true";
  while (waiting.length) {
    const answer = await send(waiting[0]);
    const { action } = waiting.shift().body;
    localStorage.removeItem(DECISION + action);
    listeners.get(action)?.(answer);
    listeners.delete(action);
  }
  delete document.body.dataset.saving;
  sending = null;
}

function sayWaiting({ message, status }) {
  const cause = status === 401 ? "" : `${message}. `; // a failed sign-in has its own warning
  warn("outbox", `${cause}${plural(waiting.length, "decision")} kept in this browser, to be saved as soon as possible.`);
}

/** The newer events that the decision may overwrite; or null if it is given up. */
async function settle(decision, error) {
  if (decision.shot) return (await resolveShotClash(decision, error)) === "overwrite" ? [error.details.current] : null;
  const overwritten = await resolveOrbitClashes(decision, error);
  return decision.body.labels.length ? overwritten : null;
}

async function send(decision) {
  const attempt = () => request(decision.method, decision.path, { body: rebased(decision) });
  for (let overwrote = false; ; overwrote = true) {
    try {
      const answer = await patiently(attempt, sayWaiting).finally(() => warn("outbox", null));
      noteSeen(decision, answer.events);
      return { ...answer, overwrote };
    } catch (error) {
      if (!error.details.current || decision.path.startsWith("actions/")) {
        notify(`Not saved (${decision.subject}): ${error.message}`, { isError: true, until: null });
        return null;
      }
      const overwritten = await settle(decision, error);
      if (!overwritten) return null;
      noteSeen(decision, overwritten);
    }
  }
}

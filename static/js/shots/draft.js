// The reviewer's lane of one shot: what it holds, and each change on its way to the server.

import { get } from "../core/api.js";
import { context } from "../core/context.js";
import { flush, submit, submitUndo } from "../core/outbox.js";

// Across shots, since accepting one moves on to the next; and across reloads.
const STORE = `fluxmark/${context.workspace}/${context.name}/undoable`;
const undoable = JSON.parse(sessionStorage[STORE] ?? "[]");
const keep = () => (sessionStorage[STORE] = JSON.stringify(undoable));

export class Draft {
  static async load(shotId, isBlind) {
    const [shot, labels] = await Promise.all([get(`shots/${shotId}`), get(`shots/${shotId}/intervals`, { second_opinion: isBlind })]);
    return Object.assign(new Draft(), { shot, isBlind, ...labels });
  }

  /** Takes back the last change, and returns the id of its shot; or null if there is none. */
  static async undo() {
    await flush();
    const last = undoable.pop();
    keep();
    if (last) await submitUndo(last.action).saved;
    return last?.shotId ?? null;
  }

  /** Until it is first set whole, the lane shows the model's intervals for events that it lacks. */
  get isSuggested() {
    return ["unreviewed", "partial"].includes(this.state) && !this.isBlind;
  }

  filledFrom(suggestions) {
    const lacking = suggestions.filter(({ event }) => !this.intervals.some((own) => own.event === event));
    return [...this.intervals, ...lacking].sort((a, b) => a.start - b.start);
  }

  /** Resolves to false if the change was refused or given up. */
  async save(intervals, { reviewed = null, note = "" }) {
    const shotId = this.shot.id;
    this.intervals = intervals.map(({ event, start, end }) => ({ event, start, end }));
    this.state = this.shot.state = reviewed || this.state === "reviewed" ? "reviewed" : "edited";
    const body = { base: this.base, intervals: this.intervals, reviewed, note, second_opinion: this.isBlind };
    const { action, saved } = submit(`shot ${this.shot.name}`, "PUT", `shots/${shotId}/intervals`, body, shotId);
    const answer = await saved;
    if (answer?.id) undoable.push({ action, shotId });
    keep();
    return Boolean(answer);
  }
}

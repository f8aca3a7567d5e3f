// The candidates of one search for similar events, and the reviewer's answers to them. No DOM.

/** @typedef {{ shot_id: number, start: number, end: number }} Spot */
/** @typedef {{ start: number, end: number, times: number[], low: number[], high: number[] }} Trace */
/** @typedef {Spot & { shot: string, simulated: boolean, likeness: number, trace: Trace }} Candidate */
/** @typedef {{ signal: string, signals: string[], searched: number, lacking: number, example: Candidate, items: Candidate[] }} Found */
/** @typedef {{ candidate: Candidate, isEvent: boolean, action?: string }} Answer A skip has a null `isEvent`. */
/**
 * @typedef {object} Server
 * @property {(search: object) => Promise<Found>} search
 * @property {(answer: object) => Promise<{ action: string }>} save
 * @property {(action: string) => Promise<unknown>} undo
 */

/**
 * @typedef {object} Kind
 * @property {string} event
 * @property {boolean} isLabelled If not, the example is itself the first candidate.
 * @property {number} [slack] How many seconds the example may be off, if it was pointed at.
 */

export const SHOWN = 12;
const MOST_ASKED = 500;
const SAME_INSTANT = 0.0015; // s

/** @param {Spot} spot */
const bare = ({ shot_id, start, end }) => ({ shot_id, start, end });

/** Two searches may put the edges of one event at slightly different times. @type {(a: Spot, b: Spot) => boolean} */
export function isSame(a, b) {
  const reach = a.start === a.end ? SAME_INSTANT : 0;
  return a.shot_id === b.shot_id && a.start < b.end + reach && b.start < a.end + reach;
}

export class Candidates {
  /** @type {Candidate[]} */ items = [];
  /** @type {Answer[]} */ answers = [];
  /** @type {Found} */ found = null;
  /** The reviewer's choice; by default the server's. @type {string} */ signal = null;
  /** @type {Spot} */ example;
  /** @type {string} */ event;
  /** @type {boolean} */ isLabelled;
  slack = 0;
  cursor = 0;
  #server;
  #onChange;
  #searches = 0;
  /** @type {Set<Answer>} */ #undoing = new Set();
  /** @type {Promise<unknown>} */ #writing = Promise.resolve();

  /**
   * @param {Server} server
   * @param {Spot} example
   * @param {Kind} kind
   * @param {() => void} onChange
   */
  constructor(server, example, { event, isLabelled, slack = 0 }, onChange) {
    Object.assign(this, { example, event, isLabelled, slack });
    this.#server = server;
    this.#onChange = onChange;
  }

  get current() {
    return this.items[this.cursor];
  }

  /** @param {boolean} isEvent */
  answered(isEvent) {
    return this.answers.filter((answer) => answer.isEvent === isEvent).map(({ candidate }) => bare(candidate));
  }

  /** The candidate under the cursor stays there, so a key always answers the one that was seen. */
  async search({ afresh = false } = {}) {
    const turn = ++this.#searches;
    const limit = Math.min(2 * SHOWN + this.answered(null).length, MOST_ASKED);
    const examples = [this.example, ...this.answered(true).filter((spot) => !isSame(spot, this.example))];
    const found = await this.#server.search({ examples, rejected: this.answered(false), event: this.event, signal: this.signal, limit, slack: this.slack });
    if (turn !== this.#searches) return;
    const kept = afresh ? null : this.current;
    const settled = [...this.answers.map(({ candidate }) => candidate), ...(kept ? [kept] : [])];
    const offered = [...(this.isLabelled ? [] : [found.example]), ...found.items];
    this.items = offered.filter((item) => !settled.some((other) => isSame(item, other)));
    this.cursor = kept ? Math.min(this.cursor, this.items.length) : 0;
    if (kept) this.items.splice(this.cursor, 0, kept);
    Object.assign(this, { found, example: bare(found.example), slack: 0 });
    this.#onChange();
  }

  /** @param {number} place */
  moveTo(place) {
    this.cursor = Math.max(0, Math.min(place, SHOWN - 1, this.items.length - 1));
    this.#onChange();
  }

  /** @param {boolean} isEvent Null skips it, and saves nothing. */
  async answer(isEvent) {
    const candidate = this.current;
    if (!candidate) return;
    /** @type {Answer} */
    const answer = { candidate, isEvent };
    this.answers.push(answer);
    this.items.splice(this.cursor, 1);
    this.moveTo(this.cursor);
    const body = { ...bare(candidate), event: this.event, is_event: isEvent };
    await this.#inTurn(async () => {
      try {
        if (isEvent !== null) answer.action = (await this.#server.save(body)).action;
      } catch (error) {
        this.#takeBack(answer);
        throw error;
      }
    });
    if (answer === this.answers.at(-1)) await this.search();
  }

  async undo() {
    const answer = this.answers.findLast((each) => !this.#undoing.has(each));
    if (!answer) return;
    this.#undoing.add(answer);
    await this.#inTurn(async () => {
      if (answer.action) await this.#server.undo(answer.action);
      this.#takeBack(answer);
    }).finally(() => this.#undoing.delete(answer));
    await this.search();
  }

  /** Resolves when nothing is being saved. */
  get saved() {
    return this.#writing;
  }

  /** @param {Answer} answer */
  #takeBack(answer) {
    if (!this.answers.includes(answer)) return;
    this.answers = this.answers.filter((other) => other !== answer);
    this.items.splice(this.cursor, 0, answer.candidate);
    this.#onChange();
  }

  /** @param {() => Promise<void>} write */
  #inTurn(write) {
    const written = this.#writing.then(write);
    this.#writing = written.catch(() => {});
    return written;
  }
}

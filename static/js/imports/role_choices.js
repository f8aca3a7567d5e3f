// Which signals play which role, for each kind of file in a batch: as read, and as corrected.

/**
 * @typedef {{signal: string, phi?: number, theta?: number, r?: number, z?: number}} Channel
 * @typedef {object} ShotPreview
 * @property {string} name
 * @property {string} format
 * @property {string} kind
 * @property {string[]} available
 * @property {Record<string, string[]>} arrays
 * @property {Record<string, Channel[]>} roles
 * @typedef {{tags?: Record<string, string[]>, arrays?: Record<string, Channel[]>}} Profile
 */

export class RoleChoices {
  /** @type {Map<string, ShotPreview>} the first file of each kind */
  examples = new Map();
  /** @type {Map<string, Map<string, string[]>>} by kind, and then by role */
  #corrected = new Map();

  /**
   * A kind stays known when a wrong choice makes its files fail, so that the choice can be mended.
   * @param {ShotPreview[]} shots
   */
  understand(shots) {
    for (const [kind, [first]] of Map.groupBy(shots, (shot) => shot.kind)) this.examples.set(kind, first);
  }

  /**
   * @param {string} kind
   * @param {string} role
   * @param {string[]} names of signals or whole arrays
   */
  choose(kind, role, names) {
    if (!this.#corrected.has(kind)) this.#corrected.set(kind, new Map());
    this.#corrected.get(kind).set(role, this.#folded(kind, names));
  }

  forgetCorrections() {
    this.#corrected.clear();
  }

  /**
   * The names in a role, with an array's name for all its channels.
   * @param {string} kind
   * @param {string} role
   */
  namesIn(kind, role) {
    const read = (this.examples.get(kind).roles[role] ?? []).map(({ signal }) => signal);
    return this.#corrected.get(kind)?.get(role) ?? this.#folded(kind, read);
  }

  /**
   * @param {string} kind
   * @param {string} role
   */
  channelsIn(kind, role) {
    const { arrays } = this.examples.get(kind);
    return this.namesIn(kind, role).flatMap((name) => (Object.hasOwn(arrays, name) ? arrays[name] : [name]));
  }

  /** The values of the parameter `signal`. */
  parameters() {
    return [...this.#corrected].flatMap(([kind, roles]) =>
      [...roles].flatMap(([role, names]) => (names.length ? names : [""]).map((name) => `${kind}:${role}=${name}`)),
    );
  }

  /**
   * A profile that reads all these kinds of file as they are shown now.
   * @param {string[]} roles
   * @param {Profile} base the profile in use, whose other entries are kept
   */
  asProfile(roles, base = {}) {
    const [tags, arrays] = [{ ...base.tags }, { ...base.arrays }];
    for (const role of roles) {
      /** @type {[string[], Channel[]]} */
      const [lone, together] = [[], []];
      for (const [kind, { roles: read }] of this.examples) {
        const names = this.namesIn(kind, role);
        const placed = [...(base.arrays?.[role] ?? []), ...(read[role] ?? [])];
        if (names.length === 1) lone.push(names[0]);
        else together.push(...names.map((signal) => placed.find((each) => each.signal === signal) ?? { signal }));
      }
      const isCorrected = [...this.#corrected.values()].some((corrected) => corrected.has(role));
      if (isCorrected || !(tags[role]?.length || arrays[role]?.length)) [tags[role], arrays[role]] = [[...new Set(lone)], together];
    }
    return { ...base, tags, arrays };
  }

  /**
   * @param {string} kind
   * @param {string[]} names
   */
  #folded(kind, names) {
    const chosen = new Set(names);
    const whole = Object.entries(this.examples.get(kind).arrays).filter(([, channels]) => channels.every((name) => chosen.has(name)));
    const arrayOf = new Map(whole.flatMap(([array, channels]) => channels.map((name) => [name, array])));
    return [...new Set(names.map((name) => arrayOf.get(name) ?? name))];
  }
}

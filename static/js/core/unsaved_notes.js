// Notes that were typed and wait for a decision, each with its own item. They outlive a reload.

export class UnsavedNotes {
  #storage;
  #key;

  /** @param {Pick<Storage, "getItem" | "setItem">} storage @param {string} key */
  constructor(storage, key) {
    this.#storage = storage;
    this.#key = key;
  }

  /** @returns {Record<string, string>} */
  get #all() {
    return JSON.parse(this.#storage.getItem(this.#key) ?? "{}");
  }

  /** @param {string | number} item */
  get(item) {
    return this.#all[item] ?? "";
  }

  /** @param {string | number} item @param {string} text */
  set(item, text) {
    this.#storage.setItem(this.#key, JSON.stringify({ ...this.#all, [item]: text || undefined }));
  }
}

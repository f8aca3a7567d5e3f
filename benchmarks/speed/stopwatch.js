// Runs in the page: times what a person sees, without the driver's own delays.

window.stopwatch = {
  /** Resolves after the frame in which `isDone` first holds has been drawn. */
  async until(isDone) {
    const deadline = performance.now() + 60_000;
    while (!isDone()) {
      if (performance.now() > deadline) throw new Error(`Waited in vain for ${isDone}`);
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now();
  },

  /** Milliseconds from the next key, click or turn of the wheel: until the next frame, and until `isDone`. */
  arm(isDone) {
    this.result = new Promise((resolve) => {
      const listening = new AbortController();
      const start = async ({ timeStamp }) => {
        listening.abort();
        const first = await this.until(() => true);
        const last = isDone() ? Promise.resolve(first) : this.until(isDone);
        resolve(last.then((end) => [first - timeStamp, end - timeStamp]));
      };
      for (const kind of ["keydown", "click", "wheel"]) addEventListener(kind, start, { capture: true, signal: listening.signal });
    });
  },
};

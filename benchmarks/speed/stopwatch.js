// Runs in the page: times what a person sees, without the driver's own delays.

window.stopwatch = {
  /** Resolves after the frame in which `isDone` first holds has been drawn. */
  async until(isDone) {
    while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 1));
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
        resolve([first - timeStamp, (isDone() ? first : await this.until(isDone)) - timeStamp]);
      };
      for (const kind of ["keydown", "click", "wheel"]) addEventListener(kind, start, { capture: true, signal: listening.signal });
    });
  },
};

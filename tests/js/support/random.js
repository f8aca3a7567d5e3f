// Seeded random choices, so that a failing sequence of actions can be run again.

function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  const number = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = (limit) => Math.floor(number() * limit);
  return { number, below, chance: (share) => number() < share, pick: (items) => items[below(items.length)] };
}

/** Runs `check(random)` once for each seed, and names the seed that fails. */
export async function forSeeds(count, check) {
  for (let seed = 1; seed <= count; seed += 1) {
    try {
      await check(seeded(seed));
    } catch (cause) {
      throw new Error(`Failed with seed ${seed}`, { cause });
    }
  }
}

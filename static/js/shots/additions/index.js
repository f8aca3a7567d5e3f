// What other features add to the shot page. Each is a module that exports `start(page)`, and is
// started before the first shot is loaded.

import * as modes from "./modes.js";
import * as similar from "./similar.js";

/** @type {{ start: (page: import("../page.js").ShotPage) => void }[]} */
export const ADDITIONS = [similar, modes];

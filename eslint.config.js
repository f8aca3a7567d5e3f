import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

import tsconfig from "./tsconfig.json" with { type: "json" };

export default defineConfig([
  // The files that are older than these checks are listed once, in tsconfig.json.
  globalIgnores([...tsconfig.exclude, ".*/", "build/", "dist/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["static/**", "tests/support/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/js/**"], languageOptions: { globals: globals.node } },
]);

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/", "fuzz/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["static/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["static/**"], languageOptions: { globals: globals.node } },
  // These hand functions to a page.
  { files: ["tests/browser/**", "scripts/**"], languageOptions: { globals: globals.browser } },
];

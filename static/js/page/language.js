// Which language the reader wants: the address's, else their last choice, else the browser's.
import { LANG_PART } from "../link.js";
import { readSettings, writeSettings } from "./storage.js";

/** Kept here too, since storage may be blocked. @type {string | undefined} */
let chosen;

export const inAddress = () => location.hash.match(LANG_PART)?.[0];

export const languageWishes = () => [inAddress(), chosen, readSettings().data?.lang];

/** @param {string} lang */
export function rememberChoice(lang) {
  chosen = lang;
  writeSettings({ lang });
  if (inAddress()) history.replaceState(history.state, "", location.hash.replace(LANG_PART, lang));
}

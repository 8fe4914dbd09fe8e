// What index.html runs first. The essay needs little, so the playground and the course are fetched only when the reader goes there.
import { isTooOld } from "../embed.js";
import { hideEssay, isEssayAddress, showEssay } from "./page/essay.js";
import { fail } from "./page/failure.js";

function follow() {
  if (isEssayAddress()) return showEssay();
  hideEssay();
  if (!isTooOld) import("./page.js").catch((error) => fail("load", error));
}

addEventListener("popstate", follow);
follow();

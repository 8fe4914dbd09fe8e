// Starts the playground. It is plain JavaScript so that it can still speak when the wasm cannot.
import { load } from "./load.js";
import { Course } from "./page/course.js";
import { button, byId } from "./page/dom.js";
import { fail, isTrap } from "./page/failure.js";
import { Keeper } from "./page/keeper.js";
import { Notices } from "./page/notices.js";
import { acceptDrops, showOpenDialog } from "./page/open.js";
import { present } from "./page/present.js";
import { Router } from "./page/routes.js";
import { showShareDialog } from "./page/share.js";
import { readSettings, savedRuns } from "./page/storage.js";

/**
 * @typedef {object} App
 * @property {typeof import("../keyspace-lab.js")} wasm
 * @property {string} css
 * @property {import("./page/dom.js").Text} text
 * @property {Notices} notices
 * @property {Keeper} keeper
 * @property {Router} router
 * @property {Course} course
 */

/** @param {App} app */
function addActions(app) {
  const presentButton = button(app.text("header.present"), () => present(app, presentButton));
  const openButton = button(app.text("header.open"), () => showOpenDialog(app));
  for (const made of [openButton, presentButton]) made.className = "for-playground";
  byId("actions").append(openButton, presentButton, button(app.text("header.share"), () => showShareDialog(app), "primary for-pages"));
}

async function start() {
  const { wasm, sheet, css, language } = await load(["en.txt", "en.page.txt", "en.link.txt", "en.course.txt"], import("../keyspace-lab.js"), "keyspace-lab_bg.wasm");
  document.adoptedStyleSheets = [sheet];
  /** @type {App["text"]} */
  const text = (key, values) => language.text(key, values);
  const notices = new Notices(text);

  const reported = new Set();
  const keeper = new Keeper(wasm.Stage, (problem) => {
    if (!reported.has(problem)) notices.show("storage", "status", text(`storage.${problem}`));
    reported.add(problem);
  });
  const problem = savedRuns().bad[0]?.problem ?? readSettings().problem;
  if (problem) notices.show("stored", "status", text(`storage.${problem}`));

  const course = new Course({ wasm, language, text }, notices);
  /** @param {unknown} error */
  const failIfTrap = (error) => isTrap(error) && fail("trap", error, course.route ? course.script : keeper.rescue());
  addEventListener("error", (event) => failIfTrap(event.error));
  addEventListener("unhandledrejection", (event) => failIfTrap(event.reason));

  const app = { wasm, css, text, notices, keeper, course, router: new Router(keeper, course, notices, text) };
  try {
    await app.router.follow();
    byId("loading").remove();
    keeper.stage.mountPlayground(byId("playground"), language);
  } catch (error) {
    if (isTrap(error)) return failIfTrap(error);
    throw error;
  }
  addActions(app);
  acceptDrops(app);
}

start().catch((error) => fail("load", error));

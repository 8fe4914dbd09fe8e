// Starts the playground. It is plain JavaScript so that it can still speak when the wasm cannot.
import { keepFocus } from "./embed/focus.js";
import { onUncaught } from "./embed/trap.js";
import { load } from "./load.js";
import { crashReport } from "./outgoing.js";
import { Course } from "./page/course.js";
import { button, byId, element } from "./page/dom.js";
import { isEssayAddress, showEssay } from "./page/essay.js";
import { fail, isTrap } from "./page/failure.js";
import { Keeper } from "./page/keeper.js";
import { languageWishes } from "./page/language.js";
import { Notices } from "./page/notices.js";
import { acceptDrops, showOpenDialog } from "./page/open.js";
import { present } from "./page/present.js";
import { Router } from "./page/routes.js";
import { drawServerPage } from "./page/server.js";
import { showShareDialog } from "./page/share.js";
import { Speaker } from "./page/speaker.js";
import { readSettings } from "./page/storage.js";

/**
 * @typedef {object} App
 * @property {typeof import("../keyspace-lab.js")} wasm
 * @property {import("./page/dom.js").Text} text
 * @property {Speaker} speaker
 * @property {Notices} notices
 * @property {Keeper} keeper
 * @property {Router} router
 * @property {Course} course
 * @property {import("../keyspace-lab.js").Dialogs} dialogs
 */

/** @param {App} app */
function addActions(app) {
  /**
   * @param {string} key
   * @param {() => unknown} act
   * @param {string} className
   */
  function action(key, act, className) {
    const made = button(app.text(key), act, className);
    made.dataset.text = key;
    return made;
  }
  const presentButton = action("header.present", () => present(app, presentButton), "for-runs");
  const openButton = action("header.open", () => showOpenDialog(app), "for-playground");
  const toConsole = () => /** @type {HTMLElement | null} */ (byId("playground").querySelector(".entry input"))?.focus();
  byId("actions").append(app.speaker.menu, openButton, presentButton, action("header.share", () => showShareDialog(app), "primary for-pages"));
  // The console is some forty presses of Tab away.
  document.querySelector("body > header")?.prepend(action("step.console", toConsole, "for-playground short-cut"));
}

/** On a narrow screen the console shrinks as it loses the focus, which would move a button from under the press. */
function holdConsoleDuringPresses() {
  const { classList } = document.body;
  addEventListener("mousedown", () => classList.toggle("held", Boolean(document.activeElement?.closest(".console"))));
  // A menu or a drag takes the release for itself.
  for (const type of ["mouseup", "input", "dragend"]) addEventListener(type, () => classList.remove("held"));
}

async function start() {
  const loaded = await load(import("../keyspace-lab.js"), "keyspace-lab_bg.wasm", ["page", "link", "course"], languageWishes());
  const { wasm, sheet } = loaded;
  document.adoptedStyleSheets = [sheet];
  const speaker = new Speaker(loaded);
  const { text } = speaker;
  const notices = new Notices(text);
  speaker.onProblem = (message) => notices.show("language", "alert", message);

  /** @type {string | undefined} */
  let unsavedId;
  const keeper = new Keeper(wasm, (id, problem) => {
    if (problem) {
      unsavedId = id;
      notices.keep("storage", "alert", text(`storage.${problem}`));
    } else if (id === unsavedId) notices.clear("storage");
  });
  const problem = (await keeper.runs.list()).bad[0]?.problem ?? readSettings().problem;
  if (problem) notices.show("stored", "status", text(`storage.${problem}`));

  const course = new Course(wasm, speaker, notices);
  /** @param {unknown} error */
  const failIfTrap = (error) => isTrap(error) && fail("trap", error, course.route ? crashReport(wasm, course.script ?? "") : keeper.rescue());
  onUncaught(failIfTrap);

  const dialogs = new wasm.Dialogs(document.body.appendChild(element("div")));
  const app = { wasm, text, speaker, notices, keeper, course, dialogs, router: new Router(wasm, keeper, course, notices, speaker) };
  try {
    await app.router.follow();
    byId("loading").remove();
    const mount = () => keeper.stage.mountPlayground(byId("playground"), speaker.speech.language);
    let playground = mount();
    speaker.onChange = () => {
      playground.close();
      playground = mount();
      if (!byId("my-server").hidden) drawServerPage(wasm, speaker);
      return isEssayAddress() ? showEssay() : course.redraw();
    };
  } catch (error) {
    if (isTrap(error)) return failIfTrap(error);
    throw error;
  }
  addActions(app);
  acceptDrops(app);
  holdConsoleDuringPresses();
  keepFocus(document.body);
  // Tidying up can wait for a visit on which storage works.
  keeper.runs.forgetOldVisits().catch(() => {});
}

start().catch((error) => fail("load", error));

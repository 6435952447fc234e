/** Puts the page together and connects it to the session. */
import { reload, select } from "./core/address.js";
import { DEFAULT_SECONDS, recent } from "./core/selection.js";
import { Session } from "./core/session.js";
import { currentToken, setToken } from "./core/token.js";
import { el } from "./ui/dom.js";
import { createFooter } from "./ui/footer.js";
import { afterCharts } from "./ui/later.js";
import { Masthead } from "./ui/masthead.js";
import { Notice } from "./ui/notice.js";
import { RangeBar } from "./ui/range-bar.js";
import { Stage } from "./ui/stage.js";
import { TokenForm } from "./ui/token-form.js";
import { VIEWS } from "./views.js";

// First, so that the page is built while the service answers.
new Session({ onFrame, onFailure }).restart();

let shownSeconds = 0;
const masthead = new Masthead(() => select(recent(Math.max(shownSeconds, DEFAULT_SECONDS))));
const stage = new Stage(VIEWS);
const rangeBar = new RangeBar(select);
const notice = new Notice();
const footer = afterCharts(createFooter);
const parts = [rangeBar, notice, stage, footer].map(({ element }) => element);
const content = el("div", {}, stage.tabs, ...parts);
document.body.replaceChildren(masthead.element, content);
stage.prepare();

/** @type {TokenForm | undefined} */
let tokenForm;
/** Why the last token was dropped, or empty. */
let refusal = "";

function askForToken() {
  tokenForm ??= new TokenForm("This page needs a token", "read", (token) => {
    setToken(token);
    reload();
  });
  content.before(tokenForm.element);
  tokenForm.ask(refusal);
}

/** @param {import("./core/session.js").Frame} frame */
function onFrame(frame) {
  shownSeconds = frame.range.end - frame.range.start;
  refusal = "";
  tokenForm?.close();
  content.hidden = false;
  content.classList.remove("stale");
  const { timed } = stage.show(frame);
  rangeBar.element.hidden = !timed;
  notice.update(frame, timed);
  for (const widget of [masthead, rangeBar, footer]) widget.update(frame);
}

/** @param {import("./core/api.js").ApiError} error */
function onFailure(error) {
  // Reading may need no token at all.
  if (error.needsToken && currentToken() !== null) {
    refusal = `That token was refused: ${error.message}`;
    setToken(null);
    return reload();
  }
  masthead.setState(error.needsToken ? "locked" : "disconnected");
  content.hidden = error.needsToken;
  content.classList.add("stale");
  if (error.needsToken) {
    askForToken();
  } else {
    tokenForm?.close();
    notice.showFailure(error);
  }
}

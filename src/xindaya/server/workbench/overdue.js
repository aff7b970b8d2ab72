// Says so when the server is long in answering. The call goes on, since a large model may simply be slow.

import { button, element, fill, icon } from "./dom.js";
import { watch } from "./state.js";
import { say } from "./wording.js";

const PATIENCE_MILLISECONDS = 10_000;
const SLOW_PATIENCE_MILLISECONDS = 60_000;
const overdue = new Set();

/** Watches a call, which `controller` aborts if the user stops waiting. Gives a function to call at its end. */
export function watchOver(controller, isSlow) {
  const patience = isSlow ? SLOW_PATIENCE_MILLISECONDS : PATIENCE_MILLISECONDS;
  const timer = setTimeout(() => {
    overdue.add(controller);
    if (overdue.size === 1) draw();
  }, patience);
  return () => {
    clearTimeout(timer);
    if (overdue.delete(controller) && !overdue.size) draw();
  };
}

const notice = () =>
  element(
    "div",
    { class: "problem", role: "alert" },
    icon("warning"),
    element("p", {}, element("strong", {}, say("overdue")), say("overdueRemedy")),
    button(null, say("stopWaiting"), () => overdue.forEach((controller) => controller.abort()), "outlined"),
  );

/** A dialog hides the page's own notice, so it has a place for one too. */
function draw() {
  for (const place of document.querySelectorAll(".overdue")) fill(place, overdue.size && notice());
}

watch(["language"], draw);

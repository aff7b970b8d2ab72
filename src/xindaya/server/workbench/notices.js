// Ways to tell or ask the user something.

import { button, byId, element, icon } from "./dom.js";
import { say, withoutFields } from "./wording.js";

const TOAST_MILLISECONDS = 3500;
let toastTimer;

/** On a phone it shows at the edge that is further from `control`, so as to cover no button beside that. */
export function toast(message, control = document.activeElement) {
  byId("toast").classList.toggle("above", control.getBoundingClientRect().top > innerHeight / 2);
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

/** Copies the text that `node` shows, and says so near `control`. */
export async function copyText(text, node, control) {
  // Over plain HTTP, only loopback has the clipboard API.
  if (navigator.clipboard) {
    const isCopied = await navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
    if (isCopied) return toast(say("copied"), control);
  }
  getSelection().selectAllChildren(node);
  toast(say(document.execCommand("copy") ? "copied" : "copyByHand"), control);
}

/** `error.kind` names a title and perhaps a remedy. The server's own `detail` is in English. */
export function problem(error, retry, ...buttons) {
  if (!error.kind) throw error;
  const detail = element("span", { lang: "en" }, withoutFields(error.detail));
  const remedy = say(`${error.kind}Remedy`, error.value) ?? detail;
  return element(
    "div",
    { class: "problem", role: "alert" },
    icon("warning"),
    element("p", {}, element("strong", {}, say(error.kind)), remedy),
    retry && error.mayPass && button(null, say("retry"), () => (error.beforeRetry(), retry()), "outlined"),
    buttons,
  );
}

export const field = (label, control) => element("label", {}, element("span", {}, label), control);

/** Shows a dialog, and gives whether the user agreed. */
export function ask(title, action, ...contents) {
  const cancel = button(null, say("cancel"), () => dialog.close());
  const agree = element("button", { class: "primary" }, action);
  const form = element(
    "form",
    { submit: (event) => (event.preventDefault(), dialog.close("yes")) },
    element("h2", {}, title),
    contents,
    element("footer", {}, cancel, agree),
  );
  const dialog = document.body.appendChild(
    element("dialog", { class: "question", "aria-label": title }, form),
  );
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

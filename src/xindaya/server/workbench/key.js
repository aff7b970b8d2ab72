// The API key. It is asked for whenever the server wants another, and is kept only as long as the page.

import { element } from "./dom.js";
import { ask, field, problem } from "./notices.js";
import { say } from "./wording.js";

let key = "";
let acceptedKey = "";
let question = null;
let isDeclined = false;

export const currentKey = () => key;
export const keyWasAccepted = (given) => (acceptedKey = given);

/** After Cancel, the question does not come back at every keystroke, but only with "Try again". */
export const askAgain = () => (isDeclined = false);

/** Gives whether there is a key to try in place of the `refused` one. Calls that fail together ask once. */
export async function renewKey(refused) {
  if (key !== refused) return true;
  if (isDeclined) return false;
  return (question ??= askForKey().finally(() => (question = null)));
}

async function askForKey() {
  const input = element("input", {
    type: "password",
    required: true,
    pattern: " *[!-~][ -~]*",
    autocomplete: "current-password",
  });
  const reason = key
    ? problem({ kind: key === acceptedKey ? "changedKey" : "wrongKey" })
    : element("p", {}, say("keyPurpose"));
  isDeclined = !(await ask(say("needsKey"), say("continue"), reason, field(say("key"), input)));
  [key, acceptedKey] = [isDeclined ? "" : input.value.trim(), ""];
  return !isDeclined;
}

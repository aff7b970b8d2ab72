// The fields of one term: itself, its translation, and whether it is left as it is.

import { element } from "./dom.js";
import { languageName, say } from "./wording.js";

const LONGEST_TERM = 500;
const tidied = (text) => text.trim().replaceAll(/\s+/g, " ");

export const entryName = ([term, translation]) => `${term} → ${translation ?? say("keptAsItIs")}`;

export const nameField = (value) =>
  element("input", { value, required: true, maxlength: 100, pattern: ".*\\S.*", autocomplete: "off" });

function textField(language, label) {
  const rules = { required: true, pattern: ".*\\S.*", maxlength: LONGEST_TERM };
  const name = say(label, languageName(language));
  return element("input", {
    lang: language,
    dir: "auto",
    placeholder: name,
    "aria-label": name,
    autocomplete: "off",
    ...rules,
  });
}

export class Entry {
  #term;
  #translation;
  #isKept;

  constructor({ from, to }) {
    this.#term = textField(from, "termIn");
    this.#translation = textField(to, "translationIn");
    this.#isKept = element("input", { type: "checkbox", input: () => this.#showKept() });
    this.controls = [
      this.#term,
      this.#translation,
      element("label", {}, this.#isKept, say("doNotTranslate")),
    ];
    this.#showKept();
  }

  /** A translation that is null keeps the term as it is. */
  get value() {
    return [tidied(this.#term.value), this.#isKept.checked ? null : tidied(this.#translation.value)];
  }

  /** A field that already says the same is left alone, with its caret and its history. */
  set value([term, translation]) {
    const [shownTerm, shownTranslation] = this.value;
    if (term !== shownTerm) this.#term.value = term;
    if (translation !== shownTranslation) this.#translation.value = translation ?? "";
    this.#isKept.checked = translation === null;
    this.#showKept();
  }

  focus() {
    this.#term.focus();
  }

  #showKept() {
    const field = this.#translation;
    field.disabled = this.#isKept.checked;
    field.placeholder = field.disabled ? say("keptAsItIs") : field.ariaLabel;
  }
}

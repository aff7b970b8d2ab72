// The source text: a text area, with a mirror behind it that shows links and warnings.

import { button, byId, fill } from "./dom.js";
import { modelsFor } from "./offers.js";
import { SpannedText, codePoints } from "./spans.js";
import { state, update, watch } from "./state.js";
import { say } from "./wording.js";

const LONG_TEXT = 240;
const EXAMPLES = {
  zh: "我的朋友昨天在图书馆看了一本很有趣的书。",
  en: "My friend read a very interesting book in the library yesterday.",
};

export class Editor {
  input = byId("input");
  isComposing = false;
  words;
  #edited;
  /** The languages that each text had when Clear or Swap replaced it. Undoing brings them back with it. */
  #pairs = new Map();
  /** The user's own text, until something is typed over what took its place. */
  #replaced = "";
  #isWriting = false;

  /** `edited` is called at every change. */
  constructor(edited) {
    this.#edited = edited;
    this.mark([]);
    this.input.addEventListener("input", ({ inputType }) => {
      if (this.#isWriting) return;
      this.#replaced = "";
      this.#changed();
      if (inputType?.startsWith("history")) update(this.#pairs.get(this.text) ?? {});
    });
    this.input.addEventListener("compositionstart", () => (this.isComposing = true));
    this.input.addEventListener("compositionend", () => {
      this.isComposing = false;
      this.#changed();
    });
    byId("clear").addEventListener("click", () => this.write(""));
    watch(["language", "limits", "source", "target"], () => this.#showFooter());
  }

  /** The server refuses U+0000 and half a surrogate pair. One character takes the place of each. */
  get text() {
    return this.input.value.toWellFormed().replaceAll("\0", " ");
  }

  get isTooLong() {
    return codePoints(this.text) > state.limits.evidence_characters;
  }

  /** Replaces the text, in a way that Ctrl-Z undoes. */
  write(text) {
    const { source, detected, target } = state;
    this.#pairs.set(this.text, { source, detected, target });
    this.#replaced ||= this.text;
    this.#isWriting = true;
    this.input.focus({ preventScroll: true });
    this.input.select();
    // Only these commands add to the browser's history of edits. To set the value empties it.
    document.execCommand(text ? "insertText" : "delete", false, text);
    if (this.input.value !== text) this.input.value = text;
    this.#isWriting = false;
    if (this.#replaced === text) this.#replaced = "";
    this.#changed();
  }

  mark(marks) {
    this.words = new SpannedText(byId("mirror"), this.text, marks);
  }

  #changed() {
    this.mark([]);
    this.#showFooter();
    this.#edited();
  }

  /** A phone has no Ctrl-Z. */
  #bringBack() {
    const text = this.#replaced;
    this.write(text);
    update(this.#pairs.get(text));
  }

  #showFooter() {
    const length = codePoints(this.text);
    byId("count").textContent = length ? say("count", length, state.limits.evidence_characters) : "";
    byId("count").classList.toggle("over", this.isTooLong);
    this.input.ariaInvalid = this.isTooLong;
    byId("clear").hidden = !length;
    byId("panes").classList.toggle("long", length > LONG_TEXT);
    const languages = state.source ? [state.source] : Object.keys(EXAMPLES);
    const example = !length && EXAMPLES[languages.find((tag) => modelsFor(tag, state.target).length)];
    fill(
      byId("example"),
      example && button(null, say("tryExample"), () => this.write(example), "outlined"),
      this.#replaced.trim() && button("undo", say("bringBack"), () => this.#bringBack()),
    );
  }
}

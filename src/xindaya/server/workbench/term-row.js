// One row of a glossary's editor: its fields, and whatever keeps its change from being saved.

import { button, element, fill, icon, iconButton, once } from "./dom.js";
import { Entry, entryName } from "./entry.js";
import { problem } from "./notices.js";
import { say } from "./wording.js";

export class TermRow {
  #terms;
  #row;
  #entry;
  #remove;
  #undo;
  #note = element("div", { class: "note" });
  #noteKey = "";

  constructor(terms, row) {
    [this.#terms, this.#row] = [terms, row];
    this.#entry = new Entry(terms.glossary);
    this.#remove = iconButton(
      "close",
      say("deleteTerm"),
      once(() => this.#setDeleted(true)),
    );
    this.#undo = button(
      null,
      say("undo"),
      once(() => this.#setDeleted(false)),
      "outlined",
    );
    const input = () => Object.assign(row, { entry: this.#entry.value, isTyping: true });
    const finish = () => row.isTyping && terms.save(row);
    this.node = element("li", { input, change: finish, focusout: finish });
  }

  draw() {
    const row = this.#row;
    const style = row.isDeleted ? "deleted" : "entry";
    if (!this.node.classList.contains(style)) {
      this.node.className = style;
      // A deleted term keeps its place, so that no other moves under the pointer.
      const deleted = [element("span", {}, say("deletedTerm", entryName(row.entry))), this.#undo];
      fill(this.node, row.isDeleted ? deleted : [this.#entry.controls, this.#remove], this.#note);
    }
    if (!row.isTyping) this.#entry.value = row.entry;
    this.node.classList.toggle("unsaved", row.isUnsaved);
    if (!row.isTyping) this.#drawNote();
  }

  #setDeleted(isDeleted) {
    this.#row.isDeleted = isDeleted;
    this.#terms.save(this.#row);
    (isDeleted ? this.#undo : this.#remove).focus();
  }

  #drawNote() {
    const [terms, row] = [this.#terms, this.#row];
    const conflict = row.isUnsaved && row.isComplete && terms.conflictOf(row);
    const isWaiting = row.isUnsaved && terms.obstacle !== null;
    // To draw the same note again would take the focus from its buttons, and have it read out again.
    const key = JSON.stringify([conflict, row.isComplete, row.failure, isWaiting]);
    if (key === this.#noteKey) return;
    this.#noteKey = key;
    const discard = button(
      null,
      say("discard"),
      once(() => terms.discard(row)),
      "outlined",
    );
    const failure = row.isComplete ? row.failure : { kind: "incomplete" };
    if (conflict) {
      const label = say(conflict.kind === "duplicate" ? "replace" : "saveAnyway");
      const insist = button(
        null,
        label,
        once(() => terms.insist(row)),
        "outlined",
      );
      const value = conflict.theirs ? entryName(conflict.theirs) : conflict.term;
      fill(this.#note, problem({ kind: conflict.kind, value }, null, discard, insist));
    } else if (failure) {
      const retry = row.isComplete && button(null, say("retry"), () => terms.save(row), "outlined");
      fill(this.#note, problem(failure, null, discard, retry));
    } else fill(this.#note, isWaiting && element("p", { class: "aside" }, icon("warning"), say("notSaved")));
    this.#remove.hidden = Boolean(conflict);
    if (conflict || failure) this.#note.scrollIntoView({ block: "nearest" });
  }
}

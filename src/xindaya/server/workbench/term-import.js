// The import of one file into a glossary, and its report, which stays until it is dismissed.

import { Failure, call, checkFile, form } from "./api.js";
import { button, element, fill, iconButton, once } from "./dom.js";
import { entryName } from "./entry.js";
import { problem, toast } from "./notices.js";
import { state } from "./state.js";
import { say, withoutFields } from "./wording.js";

const MOST_LISTED = 500;
// These lose nothing that was meant for this pair of languages, so their lists start folded.
const HARMLESS_NOTES = ["blank", "no_term"];

export class TermImport {
  node = element("section", { class: "import" });
  #terms;
  #file;
  #reply = null;
  #failure = null;
  #retry = null;
  /** For each term on which the file and the glossary disagree: `{stored, offered, isBlank, isReplaced}`. */
  #differing = [];

  constructor(terms, file) {
    [this.#terms, this.#file] = [terms, file];
    this.#attempt(() => this.#send());
  }

  #attempt(work) {
    this.#failure = null;
    this.draw();
    this.#terms.inTurn(async () => {
      await work().catch((failure) => ([this.#failure, this.#retry] = [failure, () => this.#attempt(work)]));
      this.draw();
      if (this.#failure || !this.#differing.some((one) => one.isReplaced))
        this.node.scrollIntoView({ block: "nearest" });
    });
  }

  async #send() {
    const [terms, file] = [this.#terms, this.#file];
    checkFile(file, state.limits.glossary_bytes);
    const reply = await call("POST", `${terms.path}/import`, { body: form({ file, ...terms.pair }) });
    terms.takeChanged(reply);
    this.#reply = reply;
    this.#differing = reply.differing.map(({ term, translation, blank }) => ({
      stored: terms.storedEntry(term),
      offered: [term, translation],
      isBlank: blank,
      isReplaced: false,
    }));
    toast(say("imported", reply.added + reply.unchanged));
  }

  /** Puts the file's translations in place of the stored ones, or puts those back. */
  #setReplaced(items, isReplaced) {
    const [from, to] = isReplaced ? ["stored", "offered"] : ["offered", "stored"];
    this.#attempt(async () => {
      try {
        await this.#terms.send({ changes: items.map((one) => ({ old: one[from], new: one[to] })) });
      } catch (failure) {
        const conflicts = new Set(failure.reply?.conflicts);
        if (!conflicts.size) throw failure;
        for (const one of items.filter(({ offered }) => conflicts.has(offered[0])))
          Object.assign(one, { stored: this.#terms.storedEntry(one.offered[0]), isReplaced: false });
        throw new Failure("changedSinceImport", { value: [...conflicts][0] });
      }
      for (const one of items) one.isReplaced = isReplaced;
    });
  }

  #dismiss() {
    this.#terms.imports = this.#terms.imports.filter((one) => one !== this);
    this.#terms.changed();
  }

  draw() {
    const { added, unchanged, notes = [], notices = [] } = this.#reply ?? {};
    const stage = this.#reply ? say("importCounts", added, unchanged) : !this.#failure && say("sending");
    const kinds = [...new Set(notes.map((note) => note.kind))];
    fill(
      this.node,
      element(
        "header",
        {},
        element("div", {}, element("h3", {}, this.#file.name), element("p", { class: "aside" }, stage)),
        iconButton(
          "close",
          say("dismiss"),
          once(() => this.#dismiss()),
        ),
      ),
      this.#failure && problem(this.#failure, this.#retry),
      notices.map((notice) => element("p", { class: "aside", lang: "en" }, withoutFields(notice))),
      this.#disagreements("differing", (one) => !one.isReplaced && !one.isBlank),
      this.#disagreements("blankDiffering", (one) => !one.isReplaced && one.isBlank),
      this.#disagreements("replaced", (one) => one.isReplaced),
      kinds.map((kind) => {
        const own = notes.filter((note) => note.kind === kind);
        return group(`${kind}Note`, own, noteLine, !HARMLESS_NOTES.includes(kind));
      }),
    );
  }

  #disagreements(title, belongs) {
    const items = this.#differing.filter(belongs);
    const isReplaced = title === "replaced";
    const action = (label, some) =>
      button(
        null,
        say(label),
        once(() => this.#setReplaced(some, !isReplaced)),
        "outlined",
      );
    const [wording, label] = {
      differing: ["storedAndOffered", "replace"],
      blankDiffering: ["storedAndBlank", "doNotTranslate"],
      replaced: ["wasAndIs", "undo"],
    }[title];
    const line = (one) => [element("span", {}, say(wording, ...namesOf(one))), action(label, [one])];
    // Empty cells erase translations, so each is a decision of its own.
    const hasAll = items.length > 1 && title !== "blankDiffering";
    const all = hasAll && action(isReplaced ? "undoAll" : "replaceAll", items);
    return items.length > 0 && group(title, items, line, true, all);
  }
}

const namesOf = ({ stored, offered }) => [
  offered[0],
  stored ? (stored[1] ?? say("keptAsItIs")) : say("none"),
  offered[1] ?? say("keptAsItIs"),
];

const noteLine = ({ sheet, line, term, text }) => [
  element("span", { class: "tag" }, [sheet, say("line", line)].filter(Boolean).join(" · ")),
  element("span", {}, term && text ? entryName([term, text]) : term || text),
];

function group(title, items, line, open, ...more) {
  const lines = items.slice(0, MOST_LISTED).map((item) => element("li", {}, line(item)));
  const rest = items.length - lines.length;
  return element(
    "details",
    { open },
    element("summary", {}, say(title, items.length)),
    element("ul", { tabindex: 0 }, lines, rest > 0 && element("li", {}, say("andMore", rest))),
    more,
  );
}

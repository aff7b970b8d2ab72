// One model's pane: its translation, with doubts, warnings and alternatives.

import { differences } from "./differences.js";
import { button, element, fill, icon, once } from "./dom.js";
import { remarksOn } from "./evidence.js";
import { explain } from "./explanation.js";
import { copyText, problem, toast } from "./notices.js";
import { SpannedText, overlap } from "./spans.js";
import { say, warningParts } from "./wording.js";

const MARKED_KINDS = ["unlikely", "unknown", "dictionary", "term"];

export class Result {
  /** What the server was asked for the translation on show. */
  request = null;
  translation = null;
  remarks = [];
  words = null;
  hasList = false;
  /** When the glossary of the translation on show was last changed. */
  termsModified;
  /** Whether the translation on show may be about to give way to another. */
  isPending = false;
  #copiesNext = false;
  #lengthLimit = null;
  #best = null;
  #alternatives = [];
  #failure = null;
  #header = element("header");
  #problem = element("div");
  #readout = element("p", { class: "readout", role: "status" });
  #legend = element("p", { class: "legend" });
  #warnings = element("div", { class: "notes warnings" });
  #others = element("details", { class: "notes alternatives", open: matchMedia("(width >= 48rem)").matches });
  #footer = element("footer");

  /** `listeners` has `shown()`, `retry()` and `pointAt(sourceSpans)`. */
  constructor(model, listeners) {
    Object.assign(this, { model, listeners });
    this.output = element("div", {
      class: "output prose",
      role: "group",
      dir: "auto",
      "aria-live": "polite",
    });
    this.node = element(
      "section",
      { class: `pane result ${model.family}`, "data-model": model.name },
      [
        this.#header,
        this.#problem,
        this.output,
        element("div", { class: "caption" }, this.#readout, this.#legend),
      ],
      [element("div", {}, this.#warnings, this.#others), this.#footer],
    );
    this.draw();
  }

  set isWaiting(isWaiting) {
    this.node.ariaBusy = isWaiting;
  }

  /** With no arguments, it empties the pane. */
  show(request = null, translation = null, failure = null) {
    Object.assign(this, { request, translation, isWaiting: false, hasList: false });
    [this.#best, this.#failure] = [translation, failure];
    this.#lengthLimit = null;
    this.#alternatives = translation?.alternatives ?? [];
    this.draw();
    this.listeners.shown();
    this.settle();
  }

  /** The text was edited. A wish to copy was for the translation of the text as it stood. */
  expectNew() {
    [this.isPending, this.#copiesNext] = [true, false];
  }

  /** What is on show is final, so a copy that waited for it is made. */
  settle() {
    const copies = this.#copiesNext;
    this.isPending = this.#copiesNext = false;
    if (copies && this.translation) this.#copy();
    else if (copies) toast(say("notCopied"), this.#footer);
  }

  /** `lengthLimit` is given if the text is too long for the model to be asked for alternatives. */
  offer(translations, lengthLimit = null) {
    this.#lengthLimit = lengthLimit;
    const byText = new Map([...translations, ...this.#alternatives].map((one) => [one.text, one]));
    byText.delete(this.#best.text);
    this.#alternatives = [...byText.values()];
    this.hasList = true;
    this.#drawAlternatives();
  }

  draw() {
    const { model, translation } = this;
    fill(
      this.#header,
      element("span", { class: "dot" }),
      element("h2", {}, say(model.family)),
      element("span", { class: "aside" }, model.name),
    );
    fill(this.#problem, this.#failure && problem(this.#failure, this.listeners.retry));
    this.output.ariaLabel = say("translationBy", model.name);
    this.output.dataset.empty = this.#failure ? "" : say("translationHere");
    this.output.tabIndex = translation ? 0 : -1;
    this.output.lang = this.request?.to ?? "";
    this.output.setAttribute("aria-describedby", "keys");
    this.remarks = translation ? remarksOn(translation, this.request.text) : [];
    this.words = new SpannedText(this.output, translation?.text ?? "", this.#marks());
    const kinds = MARKED_KINDS.filter((kind) => this.remarks.some((remark) => remark.kind === kind));
    fill(
      this.#legend,
      kinds.map((kind) => element("span", { class: kind }, say(kind))),
    );
    fill(this.#readout);
    fill(
      this.#warnings,
      translation?.warnings.map((warning) => this.#warning(warning)),
    );
    this.#drawAlternatives();
    fill(
      this.#footer,
      translation && [
        memoryTag(translation),
        button("explain", say("explain"), () => this.#explain(), "outlined"),
        button("copy", say("copy"), () => this.#copy()),
      ],
    );
  }

  /** Lights some spans of the translation, and says what is known of them. */
  point(sourceWords, spans, isSpoken) {
    this.words.light(spans);
    const remarks = this.remarks.filter((remark) => spans.some((span) => overlap(span, remark.target)));
    const rivals = [...new Set(remarks.flatMap((remark) => remark.rivals))];
    const least = Math.min(...remarks.map((remark) => remark.probability ?? Infinity));
    const [source, target] = [
      element("b", { lang: this.request?.from }, sourceWords),
      element("b", { lang: this.request?.to }, this.words.quote(spans)),
    ];
    const parts = [
      [sourceWords && [source, " → "], target],
      ...new Set(remarks.map((remark) => remark.kind && say(remark.kind))),
      least <= 1 && say("probability", least < 0.01 ? "<1" : Math.round(100 * least)),
      rivals.length && say("rivals", rivals.slice(0, 4)),
    ];
    this.#readout.ariaLive = isSpoken ? "polite" : "off";
    fill(this.#readout, spans.length && parts.filter(Boolean).map((part) => element("span", {}, part)));
  }

  #marks() {
    return [
      ...(this.translation?.links ?? []).map((link) => ({ span: link.target, style: "word" })),
      ...this.remarks.filter((one) => one.kind).map((one) => ({ span: one.target, style: one.kind })),
    ];
  }

  #warning(warning) {
    const [title, detail] = warningParts(
      warning,
      Array.from(this.request.text)
        .slice(...warning.source)
        .join(""),
    );
    const [enter, leave] = [[warning.source], []].map((spans) => () => this.listeners.pointAt(spans));
    const events = { click: enter, focus: enter, pointerenter: enter, blur: leave, mouseleave: leave };
    return element(
      "button",
      events,
      icon("warning"),
      element("span", {}, element("b", {}, title), " ", detail),
    );
  }

  #drawAlternatives() {
    const others = [this.#best, ...this.#alternatives].filter((one) => one !== this.translation);
    const buttons = others.map((other) =>
      element(
        "button",
        { click: once(() => this.#pick(other)) },
        element(
          "span",
          { lang: this.request.to, dir: "auto" },
          differences(other.text, this.translation.text, this.request.to),
        ),
        memoryTag(other) || (other === this.#best && element("span", { class: "tag" }, say("firstChoice"))),
      ),
    );
    const note =
      this.#lengthLimit && element("p", { class: "aside" }, say("noAlternatives", this.#lengthLimit));
    fill(this.#others, element("summary", {}, say("alternatives")), buttons, note);
    this.#others.hidden = !buttons.length && !note;
    if (note) this.#others.open = true;
  }

  #pick(translation) {
    this.translation = translation;
    this.draw();
    this.listeners.shown();
    this.output.focus();
  }

  #explain() {
    const rival = this.translation === this.#best ? "" : this.translation.text;
    explain(this.request, rival, this.#best.joined ?? this.request.text);
  }

  async #copy() {
    if (this.isPending) {
      this.#copiesNext = true;
      return toast(say("copyWaits"), this.#footer);
    }
    await copyText(this.translation.text, this.output, this.#footer);
  }
}

function memoryTag({ matches }) {
  if (!matches) return null;
  const title = matches.map((match) => match.past_source).join("\n");
  const percent = Math.min(...matches.map((match) => match.percent));
  return element("span", { class: "tag good", title }, say("memory", percent));
}

// One model of the Models view: its facts, what can be done with it, and how its install is going.

import { button, element, fill, once } from "./dom.js";
import { ask, copyText, problem } from "./notices.js";
import { base } from "./offers.js";
import { state } from "./state.js";
import { languageName, pairName, say, size } from "./wording.js";

const MOST_LANGUAGES_NAMED = 4;
const SPEED_MILLISECONDS = 15_000;

const hasFailed = (model) => model.self_check === "failed";

export class ModelRow {
  #send;
  #model;
  #catalogue;
  #failure = null;
  #drawn = "";
  /** Times and byte counts of the last few seconds of the download. */
  #samples = [];
  #facts = element("div", { class: "facts" });
  #actions = element("div", { class: "actions" });
  #notes = element("div", { class: "details" });
  #bar = element("progress");
  #stage = element("span", { role: "status" });
  #amount = element("span");
  #notice = element("span", { lang: "en" });
  #progress = element(
    "div",
    { class: "install" },
    this.#bar,
    element("p", { class: "aside" }, this.#stage, this.#amount, this.#notice),
  );
  node = element(
    "li",
    { class: "model" },
    element("header", {}, this.#facts, this.#actions),
    this.#progress,
    this.#notes,
  );

  /** `send(method, path)` calls a route under the catalogue's, and shows its reply. */
  constructor(send) {
    this.#send = send;
  }

  show(model = this.#model, catalogue = this.#catalogue) {
    [this.#model, this.#catalogue] = [model, catalogue];
    this.node.dataset.model = model.name;
    const isUnderWay = Boolean(model.install) && model.install.stage !== "error";
    this.#progress.hidden = !isUnderWay;
    if (isUnderWay) this.#drawProgress(model.install);
    else this.#samples = [];
    // Buttons and selected text must outlast the replies that change only the progress.
    const steady = isUnderWay ? { install: model.install.stage === "cancelling", downloaded_bytes: 0 } : {};
    const shown = [{ ...model, ...steady }, catalogue.defaults, state.language, this.#failure];
    const drawn = JSON.stringify(shown);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const hadFocus = this.node.contains(document.activeElement);
    this.#drawFacts();
    fill(this.#actions, isUnderWay ? this.#cancelButton() : this.#buttons());
    fill(this.#notes, this.#failure && problem(this.#failure), !isUnderWay && this.#problems());
    if (hadFocus) this.#actions.querySelector("button")?.focus({ preventScroll: true });
  }

  #drawFacts() {
    const model = this.#model;
    const pairs = this.#catalogue.defaults.filter((one) => one.model === model.name);
    const facts = [
      languages(model),
      !model.role && say(model.family),
      model.megabytes > 0 && say(model.installed ? "onDisk" : "toDownload", size(model.megabytes * 1e6)),
      model.licence && say("licence", model.licence),
      model.fits && model.memory_bytes && say("fitsMemory", size(model.memory_bytes)),
    ];
    const tag = (name, style = "", ...values) =>
      element("span", { class: `tag ${style}` }, say(name, ...values));
    fill(
      this.#facts,
      element("h3", {}, model.name === "rules" ? say("builtInRules") : model.name),
      element(
        "p",
        { class: "aside" },
        facts.filter(Boolean).map((fact) => element("span", {}, fact)),
      ),
      element(
        "p",
        { class: "tags" },
        model.installed && !hasFailed(model) && tag("installed", "good"),
        model.self_check === "passed" && tag("passedCheck", "good"),
        hasFailed(model) && tag("failedCheckTag", "bad"),
        pairs.map((pair) => tag("defaultFor", "good", pairName(pair.from, pair.to))),
        model.fits === false &&
          tag("needsMemory", "bad", size(model.memory_bytes), size(this.#catalogue.memory_bytes)),
        /-NC/i.test(model.licence) && tag("nonCommercial", "bad"),
        model.by_name_only && !hasFailed(model) && tag("byNameOnly"),
        model.in_catalogue && !model.tested && tag("untested"),
      ),
    );
  }

  #button(name, label, method, path, style) {
    const act = once(() => this.#act(method, path));
    return this.#labelled(button(name, say(label), act, style));
  }

  /** Many rows have the same buttons, so a screen reader is told whose each is. */
  #labelled(control) {
    control.ariaDescription = this.#model.name;
    return control;
  }

  #cancelButton() {
    const cancel = this.#button(null, "cancel", "DELETE", "/install", "outlined");
    cancel.ariaDisabled = this.#model.install.stage === "cancelling";
    return cancel;
  }

  #buttons() {
    const model = this.#model;
    if (!model.in_catalogue) return null;
    const style = model.role ? "primary" : "outlined";
    const label = model.downloaded_bytes ? "resume" : model.install ? "retry" : "install";
    const remove = once(() => this.#remove());
    return [
      !model.installed && model.fits && this.#button("download", label, "POST", "/install", style),
      hasFailed(model) && this.#button(null, "checkAgain", "POST", "/check", "outlined"),
      (model.installed || model.downloaded_bytes > 0) &&
        this.#labelled(button("delete", say(model.installed ? "uninstall" : "discardDownload"), remove)),
    ];
  }

  #problems() {
    const { install, installed, downloaded_bytes: downloaded, report } = this.#model;
    return [
      install && installProblem(install),
      // The server leaves alone a folder that it cannot read, since that may be the user's own model.
      !installed && !this.#model.in_catalogue && problem({ kind: "unreadable", value: this.#model.name }),
      hasFailed(this.#model) && problem({ kind: "failedCheck" }),
      !installed && downloaded > 0 && element("p", { class: "aside" }, say("keptSoFar", size(downloaded))),
      report && copyable(say("checkReport"), report, true),
    ];
  }

  #drawProgress({ stage, done, total, notice }) {
    if (total) Object.assign(this.#bar, { max: total, value: done });
    else this.#bar.removeAttribute("value");
    const words = say(`${stage}Stage`);
    if (this.#stage.textContent !== words) this.#bar.ariaLabel = this.#stage.textContent = words;
    const isDownload = stage === "downloading" && total;
    if (!isDownload) this.#samples = [];
    this.#amount.textContent = isDownload ? this.#downloaded(done, total) : "";
    this.#notice.textContent = notice ?? "";
  }

  #downloaded(done, total) {
    const now = performance.now();
    // The first bytes may be those of an earlier try, which say nothing of the speed.
    if (done) this.#samples.push([now, done]);
    this.#samples = this.#samples.filter(([time]) => now - time < SPEED_MILLISECONDS);
    const [[then, before] = [now, done]] = this.#samples;
    const speed = now - then > 2000 ? (1000 * (done - before)) / (now - then) : 0;
    const rest = speed > 0 && say("timeLeft", size(speed), Math.ceil((total - done) / speed / 60));
    return [say("bytesOf", size(done), size(total)), rest].filter(Boolean).join(" · ");
  }

  async #remove() {
    const { name, installed } = this.#model;
    const [action, warning] = installed ? ["uninstall", "uninstallWarning"] : ["delete", "discardWarning"];
    const isSure = await ask(say(`${action}Named`, name), say(action), element("p", {}, say(warning)));
    if (isSure) await this.#act("DELETE", "");
  }

  async #act(method, path) {
    this.#failure = null;
    try {
      await this.#send(method, `/${encodeURIComponent(this.#model.name)}${path}`);
    } catch (failure) {
      this.#failure = failure.status === 409 ? { kind: "inUse" } : failure;
    }
    this.show();
  }
}

function languages({ sources, targets }) {
  const [from, to] = [sources, targets].map((tags) => [...new Set(tags.map(base))]);
  const count = new Set([...from, ...to]).size;
  if (!count) return say("hundredsOfLanguages");
  if (count > MOST_LANGUAGES_NAMED) return say("languageCount", count);
  const list = new Intl.ListFormat(state.language, { style: "narrow" });
  const listed = (tags) => list.format(tags.map(languageName));
  const isBothWays = count === 2 && from.length === 2 && to.length === 2;
  return isBothWays ? from.map(languageName).join(" ↔ ") : `${listed(from)} → ${listed(to)}`;
}

/** A cause that the page knows is told in its own language, with the server's message folded beneath. */
function installProblem({ cause, error }) {
  if (!say(`${cause}Install`)) return problem({ kind: "notInstalled", detail: error });
  return [problem({ kind: `${cause}Install` }), copyable(say("details"), error, false)];
}

function copyable(title, text, isOpen) {
  const block = element("pre", { lang: "en", tabindex: 0 }, text);
  const copy = button("copy", say("copy"), () => copyText(text, block, copy));
  return element("details", { open: isOpen }, element("summary", {}, title), block, copy);
}

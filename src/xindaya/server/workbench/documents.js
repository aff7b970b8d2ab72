// Documents: each is sent, watched until it is translated, and then offered for download.

import { Failure, call, checkFile, form, pause } from "./api.js";
import { button, byId, element, fill, icon, iconButton, once, saveAs } from "./dom.js";
import { problem } from "./notices.js";
import { base, currentGlossary, fittingTarget, sources, styleFor, usedModels, wishedModel } from "./offers.js";
import { refresh } from "./refreshing.js";
import { state, update, watch } from "./state.js";
import { languageName, pairName, say, warningParts, withoutFields } from "./wording.js";

const POLL_MILLISECONDS = 400;
const jobs = new Set();

class Job {
  #file;
  #fields;
  /** If the user chose no languages, a document that is in the target turns the pair round, as a text does. */
  #mayTurnRound;
  #otherWay = null;
  #status = null;
  #failure = null;
  #removal = new AbortController();
  #stage = element("p", { class: "aside", role: "status" });
  #header = element("header");
  #details = element("div", { class: "details" });
  node = element("li", { class: "job" }, this.#header, this.#details);

  constructor(file) {
    this.#file = file;
    const [model, glossary, bilingual] = [wishedModel()?.name, currentGlossary(), byId("bilingual").checked];
    const style = styleFor(usedModels()[0]);
    this.#fields = { file, from: state.source, to: state.target, model, glossary, style, bilingual };
    this.#mayTurnRound = !(state.source || state.pickedTarget || model || glossary);
    this.#run();
  }

  get #path() {
    return `api/documents/${this.#status.id}`;
  }

  get #isUnderWay() {
    return !this.#failure && this.#status?.status !== "done";
  }

  /** After a failure, it takes up where it was. */
  async #run() {
    const { signal } = this.#removal;
    this.#failure = null;
    this.draw();
    try {
      checkFile(this.#file, state.limits.upload_bytes);
      this.#status ??= await call("POST", "api/documents", { body: form(this.#fields), signal });
      while (["queued", "translating"].includes(this.#status.status)) {
        this.#drawStage();
        await pause(POLL_MILLISECONDS);
        this.#status = await call("GET", this.#path, { signal });
      }
      const { error, from, to } = this.#status;
      const isInTarget = error && from && base(from) === base(to);
      this.#otherWay = isInTarget && sources().includes(from) && { from, to: fittingTarget(from, "en") };
      if (this.#otherWay && this.#mayTurnRound) return this.#turnRound();
      if (isInTarget) throw new Failure("alreadyInTarget", { value: languageName(to) });
      if (error) throw new Failure("refused", { detail: error });
    } catch (failure) {
      return this.#fail(failure);
    }
    this.draw();
  }

  #turnRound() {
    this.#forget();
    Object.assign(this.#fields, this.#otherWay, { model: null, glossary: null });
    [this.#mayTurnRound, this.#otherWay] = [false, null];
    return this.#run();
  }

  #fail(failure) {
    // The server has restarted or let the document expire, but the page still has the file.
    if (failure.status === 404 && this.#status)
      [this.#status, failure] = [null, new Failure("expired", { mayPass: true })];
    else if (failure.kind === "refused") refresh();
    this.#failure = failure;
    this.draw();
    this.node.scrollIntoView({ block: "nearest" });
  }

  #forget() {
    // If this fails, the server forgets the document within the hour.
    if (this.#status) call("DELETE", this.#path, { isOptional: true }).catch(() => {});
    this.#status = null;
  }

  draw() {
    const isDone = this.#status?.status === "done";
    fill(
      this.#header,
      icon("file"),
      element("div", {}, element("h3", {}, this.#file.name), this.#stage),
      isDone && button("download", say("download"), () => this.#download(), "primary"),
      iconButton(
        "close",
        say(this.#isUnderWay ? "cancel" : "remove"),
        once(() => this.#remove()),
      ),
    );
    const turn =
      this.#otherWay &&
      button(
        null,
        say("translateInto", languageName(this.#otherWay.to)),
        () => this.#turnRound(),
        "outlined",
      );
    fill(
      this.#details,
      this.#isUnderWay &&
        element("div", { class: "progress", role: "progressbar", "aria-label": say("translating") }),
      this.#failure && problem(this.#failure, () => this.#run(), turn),
      isDone &&
        this.#status.notices.map((one) => element("p", { class: "aside", lang: "en" }, withoutFields(one))),
      isDone && findings(this.#status.summary),
    );
    this.#drawStage();
  }

  #drawStage() {
    const { status = "sending", sentences, from, to, model, summary } = this.#status ?? {};
    const parts = [
      (status === "done" || !this.#failure) && say(status),
      from && !this.#failure && pairName(from, to),
      model,
      summary ? say("segments", summary.segments) : sentences && say("sentencesSoFar", sentences),
      summary?.already_translated && say("alreadyTranslated", summary.already_translated),
    ];
    // A count that runs is not read out.
    this.#stage.ariaLive = this.#isUnderWay && sentences ? "off" : "polite";
    this.#stage.textContent = parts.filter(Boolean).join(" · ");
  }

  async #download() {
    try {
      saveAs(this.#status.name, await call("GET", `${this.#path}/result`, { as: "blob" }));
    } catch (failure) {
      this.#fail(failure);
    }
  }

  #remove() {
    this.#removal.abort();
    jobs.delete(this);
    this.node.remove();
    byId("choose-document").focus({ preventScroll: true });
    this.#forget();
  }
}

function findings(summary) {
  const count = Object.values(summary.warnings).reduce((sum, one) => sum + one, 0);
  const rows = summary.findings.map((finding) => {
    const [title, detail] = warningParts(finding);
    return element(
      "li",
      {},
      element("span", { class: "tag" }, finding.place),
      element("b", {}, title),
      " ",
      detail,
      finding.sentence && element("q", { dir: "auto" }, finding.sentence),
    );
  });
  const list = element("ul", { tabindex: 0, "aria-label": say("warnings", count) }, rows);
  return count > 0 && element("details", {}, element("summary", {}, say("warnings", count)), list);
}

function add(files) {
  update({ view: "documents" });
  for (const file of files) {
    const job = new Job(file);
    jobs.add(job);
    byId("jobs").prepend(job.node);
  }
  byId("jobs").firstElementChild?.scrollIntoView({ block: "nearest" });
}

/** A file may be dropped anywhere, or the browser would open it in the workbench's place. */
function acceptDrops() {
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      // A glossary takes the files that are dropped on it.
      if (name === "drop" && !event.defaultPrevented && state.target) add(event.dataTransfer.files);
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
    });
  }
}

export function startDocuments() {
  const chooser = byId("document-file");
  byId("choose-document").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    add(chooser.files);
    chooser.value = "";
  });
  acceptDrops();
  watch(["language", "limits"], () => {
    chooser.accept = state.suffixes.documents;
    byId("formats").textContent = say("formats", state.limits.upload_bytes / 1e6);
    for (const job of jobs) job.draw();
  });
}

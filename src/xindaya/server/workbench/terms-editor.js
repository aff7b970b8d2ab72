// The editor of one glossary. It only shows a Terms, so nothing is lost when it is closed or drawn again.

import { call } from "./api.js";
import { arrange, button, byId, element, fill, iconButton, once, saveAs } from "./dom.js";
import { Entry, nameField } from "./entry.js";
import { ask, field, problem } from "./notices.js";
import { announce } from "./refreshing.js";
import { state } from "./state.js";
import { TermImport } from "./term-import.js";
import { TermRow } from "./term-row.js";
import { pairName, say } from "./wording.js";

const MOST_ROWS = 200;

export class TermsEditor {
  #name = element("h2");
  #status = element("span", { role: "status" });
  #problems = element("div", { class: "problems" });
  #shownProblems = new Map();
  #imports = element("div");
  #list = element("ul", { class: "rows" });
  #remark = element("p", { class: "aside", role: "status" });
  #views = new Map();
  /** Rows that were changed since the last search. They stay on show whether or not they match it. */
  #touched = new Set();
  #search;
  #newEntry;

  constructor(terms) {
    this.terms = terms;
    const label = say("search");
    this.#search = element("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      input: () => {
        this.#touched.clear();
        this.draw();
      },
    });
    this.#newEntry = new Entry(terms.glossary);
    this.#newEntry.value = terms.draft;
    const adding = element(
      "form",
      {
        class: "entry",
        submit: (event) => this.#add(event),
        input: () => (terms.draft = this.#newEntry.value),
      },
      this.#newEntry.controls,
      element("button", { class: "primary" }, say("add")),
    );
    this.node = element(
      "div",
      { drop: (event) => this.#dropped(event) },
      [this.#header(), this.#problems, this.#imports],
      [adding, this.#list, this.#remark],
    );
    for (const one of terms.imports) one.draw();
    this.draw();
  }

  focus() {
    this.#newEntry.focus();
  }

  #header() {
    const { from, to } = this.terms.glossary;
    const accept = state.suffixes.glossaries;
    const chooser = element("input", { type: "file", accept, multiple: true, hidden: true });
    chooser.addEventListener("change", () => {
      this.#import(chooser.files);
      chooser.value = "";
    });
    return element(
      "header",
      {},
      element("div", {}, this.#name, element("p", { class: "aside" }, pairName(from, to), this.#status)),
      [this.#search, chooser],
      button("upload", say("import"), () => chooser.click()),
      button("download", say("export"), () => this.#export()),
      iconButton("rename", say("renameGlossary"), () => this.#rename()),
      iconButton("delete", say("deleteGlossary"), () => this.#delete()),
    );
  }

  draw() {
    const { glossary, unsaved, imports, isBusy, isLoaded } = this.terms;
    this.node.ariaBusy = isBusy;
    this.#name.textContent = glossary.name;
    const status = unsaved.length ? say(isBusy ? "saving" : "unsavedChanges", unsaved.length) : say("saved");
    if (isLoaded && this.#status.textContent !== status) this.#status.textContent = status;
    this.#drawProblems(unsaved.length);
    arrange(
      this.#imports,
      imports.map((one) => one.node),
    );
    for (const row of unsaved) this.#touched.add(row);
    this.#drawRows();
  }

  #drawProblems(unsavedCount) {
    const { terms } = this;
    const nodes = new Map();
    const show = (failure, make) => nodes.set(failure, this.#shownProblems.get(failure) ?? make());
    if (terms.obstacle && unsavedCount) {
      const recreate = once(() => terms.attempt(() => terms.restore()));
      const restore = button(null, say("restoreGlossary"), recreate, "outlined");
      const isDeleted = terms.obstacle.kind === "glossaryDeleted";
      show(terms.obstacle, () => problem(terms.obstacle, () => terms.save(), isDeleted && restore));
    }
    for (const pair of terms.failures) {
      const [failure, retry] = pair;
      const dismiss = () => (terms.failures.delete(pair), this.draw());
      show(failure, () =>
        problem(failure, () => (dismiss(), retry()), iconButton("close", say("dismiss"), dismiss)),
      );
    }
    this.#shownProblems = nodes;
    arrange(this.#problems, [...nodes.values()]);
  }

  #drawRows() {
    const wanted = this.#search.value.trim().toLowerCase();
    const matches = (row) => !row.isDeleted && row.entry.some((text) => text?.toLowerCase().includes(wanted));
    const found = this.terms.rows.filter(matches);
    const newest = new Set(found.slice(-MOST_ROWS));
    const hasFocus = (row) => this.#views.get(row)?.node.contains(document.activeElement);
    const rows = this.terms.rows.filter((row) => newest.has(row) || this.#touched.has(row) || hasFocus(row));
    this.#views = new Map(
      rows.reverse().map((row) => [row, this.#views.get(row) ?? new TermRow(this.terms, row)]),
    );
    const views = [...this.#views.values()];
    arrange(
      this.#list,
      views.map((view) => view.node),
    );
    for (const view of views) view.draw();
    fill(
      this.#remark,
      this.terms.isLoaded && !rows.length && say(wanted ? "noMatches" : "noTerms"),
      found.length > MOST_ROWS && say("someTerms", MOST_ROWS, found.length),
    );
  }

  #add(event) {
    event.preventDefault();
    const entry = this.#newEntry.value;
    this.#newEntry.value = this.terms.draft = ["", ""];
    this.focus();
    this.terms.add(entry);
  }

  #dropped(event) {
    const { files } = event.dataTransfer;
    if (files.length) event.preventDefault();
    this.#import(files);
  }

  #import(files) {
    for (const file of files) this.terms.imports.unshift(new TermImport(this.terms, file));
    this.draw();
  }

  #export() {
    const { terms } = this;
    terms.attempt(async () => {
      const table = await call("GET", `${terms.path}/export?${new URLSearchParams(terms.pair)}`, {
        as: "blob",
      });
      saveAs(`${terms.glossary.name}.csv`, table);
    });
  }

  async #rename() {
    const name = nameField(this.terms.glossary.name);
    if (!(await ask(say("renameGlossary"), say("rename"), field(say("nameOfGlossary"), name)))) return;
    this.terms.attempt(() => this.terms.send({ name: name.value.trim() }));
  }

  async #delete() {
    const { terms } = this;
    const warning = element("p", {}, say("forGood"));
    if (!(await ask(say("deleteNamed", terms.glossary.name), say("delete"), warning))) return;
    terms.attempt(async () => {
      await call("DELETE", terms.path).catch((failure) => failure.status === 404 || Promise.reject(failure));
      [terms.rows, terms.draft] = [[], ["", ""]];
      announce(terms.glossary.id, null);
      byId("tab-glossaries").focus();
    });
  }
}

// The list of the server's glossaries, and new ones.

import { call } from "./api.js";
import { button, byId, element, fill, fillSelect, icon } from "./dom.js";
import { nameField } from "./entry.js";
import { ask, field, problem } from "./notices.js";
import { base, currentSource, fittingTarget, sources, targetsFor } from "./offers.js";
import { announce } from "./refreshing.js";
import { state, update, watch } from "./state.js";
import { TermsEditor } from "./terms-editor.js";
import { Terms, listed } from "./terms.js";
import { languageChoices, pairName, say } from "./wording.js";

/** Every glossary that was opened, so that its unsaved changes outlast a look at another. */
const opened = [];
let editor = null;

const withId = (glossaries, id) => glossaries.find((one) => one.id === id);
const termsOf = ({ id }) => opened.find((terms) => terms.glossary.id === id);

/** One that was deleted elsewhere stays in the list while it has unsaved changes. */
function glossariesOnShow() {
  const unfinished = opened.filter((terms) => terms.hasUnsavedWork).map((terms) => terms.glossary);
  return [...state.glossaries, ...unfinished.filter(({ id }) => !withId(state.glossaries, id))];
}

function open(glossary) {
  if (glossary && !termsOf(glossary)) opened.push(new Terms(glossary, changed));
  editor = glossary ? new TermsEditor(termsOf(glossary)) : null;
  fill(byId("terms"), editor?.node ?? vacancy());
  editor?.terms.load();
}

function changed(terms) {
  if (terms === editor?.terms) editor.draw();
  // The user may have gone on to another view before a change failed.
  const isStuck = opened.some((one) => !one.isBusy && one.unsaved.length);
  byId("tab-glossaries").classList.toggle("unsaved", isStuck);
  byId("tab-glossaries").title = isStuck ? say("notSaved") : "";
}

function draw() {
  if (state.view !== "glossaries") return;
  const glossaries = glossariesOnShow();
  const current = withId(glossaries, editor?.terms.glossary.id);
  if (!current) open(withId(glossaries, state.glossary) ?? glossaries[0]);
  else if (current.modified !== editor.terms.glossary.modified) editor.terms.load();
  const list = byId("glossary-list");
  const hadFocus = list.contains(document.activeElement);
  const items = glossaries.map((one) => {
    const isOpen = one.id === editor.terms.glossary.id;
    const unsaved = !isOpen && termsOf(one)?.unsaved.length;
    const facts = [
      pairName(one.from, one.to),
      say("terms", one.count),
      unsaved && say("unsavedChanges", unsaved),
    ];
    return element(
      "button",
      { "aria-current": isOpen && "true", click: () => (open(one), draw()) },
      one.name,
      element("span", { class: "aside" }, facts.filter(Boolean).join(" · ")),
    );
  });
  fill(
    list,
    items.map((item) => element("li", {}, item)),
  );
  if (hadFocus) list.querySelector("[aria-current]")?.focus();
}

const vacancy = () =>
  element(
    "div",
    { class: "vacant" },
    icon("book"),
    element("h2", {}, say("noGlossaries")),
    element("p", {}, say("glossaryPurpose")),
    button(null, say("createFirst"), create, "primary"),
  );

/** A glossary is for a language in any script, so `zh` stands for Traditional Chinese too. */
function pairPickers() {
  const choices = (tags) => languageChoices([...new Set(tags.map(base))]);
  const [from, to] = [element("select"), element("select")];
  const fullTag = () => sources().find((tag) => base(tag) === from.value);
  // Until the user has a pair, a glossary is most likely wanted for reading in the page's own language.
  const hasPair = currentSource() || state.pickedTarget || !targetsFor("").includes(state.language);
  const target = hasPair ? state.target : state.language;
  const showTargets = () =>
    fillSelect(to, choices(targetsFor(fullTag())), base(fittingTarget(fullTag(), target, state.target)));
  const usual = currentSource() || sources().find((tag) => targetsFor(tag).includes(target)) || sources()[0];
  fillSelect(from, choices(sources()), base(usual));
  from.addEventListener("change", showTargets);
  showTargets();
  return [from, to];
}

async function create() {
  const name = nameField();
  const [from, to] = pairPickers();
  const fields = [field(say("nameOfGlossary"), name), field(say("from"), from), field(say("to"), to)];
  if (!(await ask(say("newGlossary"), say("create"), fields))) return;
  store({ name: name.value.trim(), from: from.value, to: to.value, terms: {} });
}

async function store(body) {
  fill(byId("connection"));
  try {
    const glossary = listed(await call("POST", "api/glossaries", { body }));
    open(glossary);
    announce(glossary.id, glossary);
    // The picker offers only the glossaries of the current pair, so an undecided pair follows this one.
    const isUndecided = !currentSource() && !state.pickedTarget && targetsFor("").includes(glossary.to);
    update({ glossary: glossary.id, target: isUndecided ? glossary.to : state.target });
    editor.focus();
  } catch (failure) {
    fill(
      byId("connection"),
      problem(failure, () => store(body)),
    );
  }
}

export function startGlossaries() {
  byId("new-glossary").addEventListener("click", create);
  watch(["view", "glossaries"], draw);
  watch(["language"], () => {
    if (editor) editor = new TermsEditor(editor.terms);
    fill(byId("terms"), editor?.node);
    draw();
  });
  watch(["view"], () => fill(byId("connection")));
  addEventListener("beforeunload", (event) => {
    if (opened.some((terms) => terms.hasUnsavedWork)) event.preventDefault();
  });
}

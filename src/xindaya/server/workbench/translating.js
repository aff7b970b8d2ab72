// Translate as the user types, with one model or with several side by side.

import { Failure, call } from "./api.js";
import { startBar } from "./bar.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import * as offers from "./offers.js";
import { Pointing } from "./pointing.js";
import { refresh } from "./refreshing.js";
import { Result } from "./result.js";
import { codePoints } from "./spans.js";
import { state, update, watch } from "./state.js";
import { languageName } from "./wording.js";

const PAUSE_MILLISECONDS = 300;
const CANDIDATES = 4;
const LONGEST_WITH_ALTERNATIVES = 1000;

const editor = new Editor(edited);
const panes = new Map();
let shown = [];
const pointing = new Pointing(editor, () => shown);
let round = new AbortController();
let timer;
let detectedText = "";

const modifiedAt = (id) => state.glossaries.find((glossary) => glossary.id === id)?.modified;

function endRound() {
  clearTimeout(timer);
  round.abort();
  round = new AbortController();
}

function edited() {
  endRound();
  for (const pane of shown) pane.expectNew();
  pointing.refresh();
  if (!editor.isComposing) timer = setTimeout(translate, editor.text.trim() ? PAUSE_MILLISECONDS : 0);
}

function showPanes() {
  const isComparing = state.view === "compare";
  const models = offers.usedModels();
  const listeners = {
    shown: () => pointing.refresh(),
    retry: translate,
    pointAt: (spans) => pointing.light(spans),
  };
  for (const model of models) if (!panes.has(model)) panes.set(model, new Result(model, listeners));
  const wanted = models.map((model) => panes.get(model));
  // To put a pane back in its place would take the focus from it.
  if (wanted.length !== shown.length || wanted.some((pane, index) => pane !== shown[index])) {
    for (const pane of wanted) if (pane.request?.text !== editor.text && !shown.includes(pane)) pane.show();
    shown = wanted;
    byId("results").replaceChildren(...shown.map((pane) => pane.node));
    pointing.refresh();
  }
  byId("panes").classList.toggle("comparing", isComparing);
}

/** Replies of an earlier round are dropped. */
async function translate() {
  endRound();
  if (!state.target || !["text", "compare"].includes(state.view) || editor.isComposing) return;
  const { signal } = round;
  const { text } = editor;
  showPanes();
  for (const pane of shown) pane.isPending = true;
  editor.input.lang = byId("mirror").lang = offers.currentSource();
  try {
    if (!text.trim()) {
      for (const pane of shown) pane.show();
      return update({ detected: "" });
    }
    if (editor.isTooLong) throw new Failure("tooLong", { value: state.limits.evidence_characters });
    if (!state.source && (!state.detected || text !== detectedText)) await detect(text, signal);
  } catch (failure) {
    if (!signal.aborted) for (const pane of shown) pane.show(null, null, failure);
    return;
  }
  // A new language has begun a new round.
  if (!signal.aborted) for (const pane of shown) translateIn(pane, text, signal);
}

/** Text that is already in the target language turns the pair round. */
async function detect(text, signal) {
  for (const pane of shown) pane.isWaiting = true;
  const { from: language } = await call("POST", "api/detect", { body: { text }, signal });
  signal.throwIfAborted();
  const possible = offers.sources();
  const detected = language
    ? (possible.find((tag) => tag === language) ??
      possible.find((tag) => offers.base(tag) === offers.base(language)))
    : state.detected || possible.find((tag) => offers.modelsFor(tag, state.target).length);
  if (!detected) {
    update({ detected: "" });
    throw new Failure("unknownLanguage", { value: languageName(language) });
  }
  detectedText = text;
  update({
    detected,
    target: offers.fittingTarget(detected, state.pickedTarget, state.target, state.detected),
  });
}

async function translateIn(pane, text, signal) {
  const [from, to] = [offers.currentSource(), state.target];
  const body = {
    text,
    from,
    to,
    model: pane.model.name,
    glossary: offers.currentGlossary(),
    style: offers.styleFor(pane.model),
    join_lines: true,
  };
  const isNew = JSON.stringify(body) !== JSON.stringify(pane.request);
  pane.isWaiting = isNew;
  try {
    if (!isNew) pane.settle();
    else {
      const options = { body: { ...body, evidence: true }, signal, isSlow: pane.model.family === "llm" };
      const translation = await call("POST", "api/translate", options);
      signal.throwIfAborted();
      pane.termsModified = modifiedAt(body.glossary);
      pane.show(body, translation);
    }
  } catch (failure) {
    if (signal.aborted) return;
    pane.show(null, null, failure);
    // The model or the glossary may be gone, in which case another takes its place.
    if (failure.kind === "refused") refresh();
    return;
  }
  // Each of a language model's alternatives would take as long as the translation.
  if (pane.hasList || pane.model.family === "llm") return;
  if (codePoints(text) > LONGEST_WITH_ALTERNATIVES) return pane.offer([], LONGEST_WITH_ALTERNATIVES);
  // A longer list can widen the search and change its best, so it is asked for apart. One can do without it.
  const options = { body: { ...body, n_best: CANDIDATES }, signal, isOptional: true };
  const listed = await call("POST", "api/translate", options).catch(() => null);
  if (listed && !signal.aborted) pane.offer([listed, ...listed.alternatives]);
}

/** The translation on show may be of an older text, and must not then take the place of what was typed. */
function swap(pair) {
  const { request, translation } = state.view === "documents" ? {} : shown[0];
  const before = editor.text;
  if (translation?.text) {
    if (request.text === editor.text && request.to === pair.source) editor.write(translation.text);
    // Swapped back before the reply came.
    else if (translation.text === editor.text && request.from === pair.source) editor.write(request.text);
  }
  // Detection stays on. A translation that became the text needs none, since its language is known.
  if (editor.text !== before) detectedText = editor.text;
  const side = state.source ? { source: pair.source } : { detected: pair.source };
  update({ ...side, target: pair.target, pickedTarget: pair.target });
  // Writing took the focus, which on a phone would bring up the keyboard.
  if (matchMedia("(pointer: coarse)").matches) editor.input.blur();
}

export function startTranslating() {
  startBar(swap);
  watch(["models"], () => panes.clear());
  watch(["glossaries"], () => {
    for (const pane of panes.values()) {
      if (pane.request?.glossary && pane.termsModified !== modifiedAt(pane.request.glossary)) pane.show();
    }
  });
  const choices = ["view", "source", "detected", "target", "model", "compared", "glossary", "style"];
  watch([...choices, "models", "glossaries"], translate);
  watch(["language"], () => panes.forEach((pane) => pane.draw()));
}

// The server's page on why a model translated as it did, in a frame that has no access to this one.

import { call } from "./api.js";
import { byId, element, fill, fillSelect, saveAs } from "./dom.js";
import { problem } from "./notices.js";
import { isDark } from "./preferences.js";
import { state } from "./state.js";
import { say } from "./wording.js";

// The server explains up to 666 Chinese characters. Longer texts go a sentence at a time.
const LONGEST_WHOLE = 600;
const dialog = byId("explanation");
let request;
let picked = "";
/** What was typed under "Why not this?", which is there again when the dialog is opened again. */
const drafts = new Map();
let page = "";
let round = new AbortController();

/** `rival` is a translation to ask "why not this?" about. `text` is the source, with wrapped lines joined. */
export function explain(translated, rival, text) {
  request = translated;
  const { from, model } = request;
  const isWhole = text.length <= LONGEST_WHOLE;
  const sentences = Array.from(new Intl.Segmenter(from, { granularity: "sentence" }).segment(text), (one) =>
    one.segment.trim(),
  );
  fillSelect(
    byId("sentence"),
    (isWhole ? [text] : sentences.filter(Boolean)).map((one) => [one, one]),
  );
  byId("sentence").hidden = isWhole;
  // A language model cannot score another translation, so there is nothing to ask it.
  for (const node of dialog.querySelectorAll("#why-not > :not(select)")) node.hidden = isLanguageModel();
  byId("why-not").hidden = isWhole && isLanguageModel();
  picked = isWhole ? rival.replaceAll("\n", " ") : "";
  showDraft();
  byId("explanation-title").textContent = say("explanationOf", model);
  dialog.showModal();
  load();
}

const isLanguageModel = () => state.models.find((model) => model.name === request.model)?.family === "llm";
const draftKey = () => JSON.stringify([byId("sentence").value, request.to, picked]);
const showDraft = () => (byId("rival").value = drafts.get(draftKey()) ?? picked);

async function load() {
  round.abort();
  const { signal } = (round = new AbortController());
  const compare = byId("rival").value.trim() || null;
  const text = byId("sentence").value;
  const body = { ...request, text, join_lines: false, compare, language: state.language };
  const status = fill(byId("explanation-state"), !page && say("explaining"));
  byId("explanation-page").ariaBusy = true;
  try {
    const html = await call("POST", "api/explain", { body, signal, as: "text", isSlow: isLanguageModel() });
    signal.throwIfAborted();
    showPage(html);
    fill(status);
  } catch (failure) {
    if (signal.aborted) return;
    fill(status, problem(failure, load));
  }
  byId("explanation-page").ariaBusy = false;
}

function showPage(html) {
  page = html;
  byId("save-explanation").disabled = !page;
  const srcdoc = page.replace("<html ", `<html data-theme="${isDark() ? "dark" : "light"}" `);
  const title = byId("explanation-title").textContent;
  fill(byId("explanation-page"), page && element("iframe", { sandbox: "allow-scripts", title, srcdoc }));
}

export function startExplanation() {
  showPage("");
  byId("why-not").addEventListener("submit", (event) => {
    event.preventDefault();
    load();
  });
  byId("sentence").addEventListener("change", () => {
    showDraft();
    load();
  });
  byId("rival").addEventListener("input", () => drafts.set(draftKey(), byId("rival").value));
  byId("save-explanation").addEventListener("click", () => saveAs("explanation.html", new Blob([page])));
  byId("close-explanation").addEventListener("click", () => dialog.close());
  addEventListener("message", ({ source, data }) => {
    if (data === "Escape" && source === dialog.querySelector("iframe")?.contentWindow) dialog.close();
  });
  dialog.addEventListener("close", () => {
    round.abort();
    showPage("");
  });
}

// Keeps the lists of models and glossaries up to date: the server may restart, and others change glossaries.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { toast } from "./notices.js";
import * as offers from "./offers.js";
import { state, update, watch } from "./state.js";
import { say } from "./wording.js";

const otherTabs = new BroadcastChannel("glossaries");
const differs = (one, other) => JSON.stringify(one) !== JSON.stringify(other);

/** Takes what `api/models` gives. Choices that are no longer offered give way to ones that are. */
export function useOffers({ models, defaults, can_manage, limits, document_suffixes, glossary_suffixes }) {
  update({ canManage: can_manage });
  if (!differs([models, defaults, limits], [state.models, state.defaults, state.limits])) return;
  const lost = state.model && !models.some((model) => model.name === state.model) ? state.model : "";
  const [source, detected] = [state.source, state.detected].map((tag) =>
    offers.sources(models).includes(tag) ? tag : "",
  );
  const targets = offers.targetsFor(source || detected, models);
  update({
    models,
    defaults,
    limits,
    suffixes: { documents: document_suffixes, glossaries: glossary_suffixes },
    model: lost ? "" : state.model,
    source,
    detected,
    target: [state.target, offers.usualTarget(models)].find((tag) => targets.includes(tag)) ?? targets[0],
  });
  if (lost) toast(say("gone", lost));
}

export async function loadGlossaries(options) {
  const before = state.glossaries;
  const { glossaries } = await call("GET", "api/glossaries", options);
  // This page changed one meanwhile, which the list may not show yet.
  if (state.glossaries !== before) return loadGlossaries(options);
  if (!differs(glossaries, before)) return;
  const lost = before.find((one) => one.id === state.glossary && !glossaries.some(({ id }) => id === one.id));
  update({ glossaries });
  if (lost) toast(say("gone", lost.name));
}

/** Tells this page and the other tabs of a glossary that was made or changed or, with null, deleted. */
export function announce(id, glossary) {
  const isListed = state.glossaries.some((one) => one.id === id);
  const listed = state.glossaries.map((one) => (one.id === id ? glossary : one));
  update({ glossaries: (isListed ? listed : [...listed, glossary]).filter(Boolean) });
  otherTabs.postMessage(null);
}

/** The user asked for nothing, so a failure is left for the next real call to report. */
export async function refresh() {
  if (!state.models.length) return;
  const options = { isOptional: true };
  await Promise.allSettled([call("GET", "api/models", options).then(useOffers), loadGlossaries(options)]);
}

export function startRefreshing() {
  otherTabs.addEventListener("message", refresh);
  addEventListener("focus", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  for (const id of ["model", "glossary"]) {
    for (const name of ["pointerenter", "focus"]) byId(id).addEventListener(name, refresh);
  }
  watch(["view"], refresh);
}

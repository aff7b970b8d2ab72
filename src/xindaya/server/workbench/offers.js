// What the server's models can do, and which of them the user's choices come to.

import { state } from "./state.js";

export const FAMILIES = ["rules", "statistical", "neural", "llm"];

export const base = (tag) => tag.split("-")[0];
const distinct = (items) => [...new Set(items)];

/** A language that is empty stands for any. */
export function modelsFor(source, target, models = state.models) {
  const fits = (wanted, tag) => !wanted || wanted === tag;
  return models.filter((model) =>
    model.sources.some(
      (from) => fits(source, from) && model.targets.some((to) => fits(target, to) && base(from) !== base(to)),
    ),
  );
}

/** A model that is used only by name adds no languages, or it would be their default. */
const unnamed = (models) => models.filter((model) => !model.by_name_only);

export const sources = (models = state.models) => distinct(unnamed(models).flatMap((model) => model.sources));

export const targetsFor = (source, models = state.models) =>
  distinct(modelsFor(source, "", unnamed(models)).flatMap((model) => model.targets)).filter(
    (tag) => base(tag) !== base(source),
  );

/** The target to start with: Chinese, or else another that English can go into. Detection may turn it round. */
export function usualTarget(models) {
  const targets = targetsFor("", models);
  return ["zh", ...targetsFor("en", models)].find((tag) => targets.includes(tag));
}

/** The first of the wishes that `source` can be translated into, or else English, Chinese or any other. */
export function fittingTarget(source, ...wishes) {
  const targets = targetsFor(source);
  return [...wishes, "en", "zh"].find((wish) => targets.includes(wish)) ?? targets[0];
}

/** What was detected in the text says nothing of a document. */
export const currentSource = () => state.source || (state.view === "documents" ? "" : state.detected);

/** The models that have the chosen pair, with its default first. */
export function currentModels() {
  const [from, to] = [currentSource(), state.target];
  const usual = state.defaults.find((one) => base(one.from) === base(from) && base(one.to) === base(to));
  const rank = (model) => (model.name === usual?.model ? -1 : Number(model.by_name_only));
  return modelsFor(from, to).toSorted((one, other) => rank(one) - rank(other));
}

export const wishedModel = () => currentModels().find((model) => model.name === state.model);

/** Those that the user ticked, or else one of each family. */
export function comparedModels() {
  const models = currentModels();
  const ticked = models.filter((model) => state.compared?.includes(model.name));
  const firsts = FAMILIES.flatMap((family) => unnamed(models).find((model) => model.family === family) ?? []);
  return inFamilyOrder(ticked.length ? ticked : firsts);
}

/** The models that translate in this view. */
export const usedModels = () =>
  state.view === "compare" ? comparedModels() : [wishedModel() ?? currentModels()[0]];

export const styleFor = (model) => (model?.takes_style && state.style) || undefined;

export const inFamilyOrder = (models) =>
  models.toSorted((one, other) => FAMILIES.indexOf(one.family) - FAMILIES.indexOf(other.family));

export function currentGlossaries() {
  const source = base(currentSource());
  return state.glossaries.filter((one) => one.to === base(state.target) && (!source || one.from === source));
}

export const currentGlossary = () => currentGlossaries().find((one) => one.id === state.glossary)?.id;

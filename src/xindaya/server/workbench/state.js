// What several parts of the page share. Nothing here outlives the page.

export const state = {
  view: "text",
  language: "en",
  models: [],
  defaults: [], // The default model of some pairs. That of any other is the first model that has it.
  canManage: false,
  limits: {},
  suffixes: {},
  source: "", // Empty, to detect it.
  detected: "",
  target: "",
  pickedTarget: "", // Detection may move the target, and returns to this one when it can.
  model: "", // A wish, which holds for the pairs that this model translates.
  compared: null, // Names, once the user has chosen.
  glossaries: [],
  glossary: "",
  style: "",
};
const watchers = [];

export function watch(names, react) {
  watchers.push({ names, react });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => changes[name] !== state[name]);
  Object.assign(state, changes);
  for (const { names, react } of watchers) {
    if (names.some((name) => changed.includes(name))) react();
  }
}

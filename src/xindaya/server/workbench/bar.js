// The pickers of languages, models and the glossary. They offer only what the server has.

import { byId, element, fill, fillSelect } from "./dom.js";
import * as offers from "./offers.js";
import { state, update, watch } from "./state.js";
import { languageChoices, languageName, say } from "./wording.js";

function showPickers() {
  const source = offers.currentSource();
  const detecting = !state.source && source ? say("detected", languageName(source)) : say("detect");
  fillSelect(byId("source"), [["", detecting], ...languageChoices(offers.sources())], state.source);
  fillSelect(byId("target"), languageChoices(offers.targetsFor(source)), state.target);
  byId("swap").disabled = !source || !offers.modelsFor(state.target, source).length;

  const models = offers.currentModels().map((model) => [model.name, `${model.name} · ${say(model.family)}`]);
  // The default model depends on the language.
  fillSelect(byId("model"), source ? models : [["", say("automatic")], ...models], state.model);
  const glossaries = offers.currentGlossaries().map((one) => [one.id, one.name]);
  fillSelect(byId("glossary"), [["", say("none")], ...glossaries], state.glossary);
}

function showStyle() {
  const hasBar = !byId("source").closest(".bar").hidden;
  byId("style-bar").hidden = !(hasBar && offers.usedModels().some((model) => model?.takes_style));
}

function showCompared() {
  const ticked = offers.comparedModels();
  const boxes = offers.inFamilyOrder(offers.currentModels()).map((model) => {
    const box = element("input", { type: "checkbox", value: model.name, checked: ticked.includes(model) });
    return element("label", { class: model.family }, box, model.name);
  });
  fill(
    byId("compared"),
    boxes.length > 1 && [element("span", { class: "aside" }, say("comparedModels")), boxes],
  );
}

/** `swap` is given the pair that the button asks for. */
export function startBar(swap) {
  byId("source").addEventListener("change", ({ target: { value: source } }) => {
    update({
      source,
      detected: "",
      target: offers.fittingTarget(source, state.target, offers.currentSource()),
    });
  });
  byId("target").addEventListener("change", ({ target: { value } }) =>
    update({ target: value, pickedTarget: value }),
  );
  for (const name of ["model", "glossary"]) {
    byId(name).addEventListener("change", (event) => update({ [name]: event.target.value }));
  }
  byId("style").addEventListener("change", (event) => update({ style: event.target.value.trim() }));
  byId("swap").addEventListener("click", () =>
    swap({ source: state.target, target: offers.currentSource() }),
  );
  byId("compared").addEventListener("change", (event) => {
    const names = [...byId("compared").querySelectorAll(":checked")].map((box) => box.value);
    if (names.length) update({ compared: names });
    else event.target.checked = true;
  });
  const pair = ["language", "models", "source", "detected", "target", "view"];
  watch([...pair, "model", "glossaries", "glossary"], showPickers);
  watch(pair, showCompared);
  watch([...pair, "model", "compared"], showStyle);
}

// The five views. An element with data-views belongs to those that it names.

import { byId } from "./dom.js";
import { state, update, watch } from "./state.js";

const tabs = [...byId("tabs").children];
const viewOf = (tab) => tab.id.replace("tab-", "");

function showView() {
  for (const tab of tabs) {
    tab.ariaSelected = viewOf(tab) === state.view;
    tab.disabled = !state.models.length;
    tab.tabIndex = viewOf(tab) === state.view ? 0 : -1;
  }
  byId("view").setAttribute("aria-labelledby", `tab-${state.view}`);
  byId("view").hidden = !state.models.length;
  for (const node of document.querySelectorAll("[data-views]")) {
    node.hidden = !state.models.length || !node.dataset.views.split(" ").includes(state.view);
  }
}

export function startTabs() {
  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener("click", () => update({ view: viewOf(tab) }));
    tab.addEventListener("keydown", (event) => {
      const place = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[
        event.key
      ];
      if (place === undefined || event.altKey) return;
      event.preventDefault();
      tabs.at(place).focus();
      tabs.at(place).click();
    });
  }
  watch(["view", "models"], showView);
  showView();
}

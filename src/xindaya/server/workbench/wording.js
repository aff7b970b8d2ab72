// The page's own words, in the language that is chosen.

import chinese from "./chinese.js";
import english from "./english.js";
import { state } from "./state.js";

const STRINGS = { en: english, zh: chinese };
const SHORT_LIST = 12;

/** A string with values is a function of them. An unknown name gives undefined. */
export function say(name, ...values) {
  const string = STRINGS[state.language][name];
  return typeof string === "function" ? string(...values.map(written)) : string;
}

const written = (value) => (typeof value === "number" ? value.toLocaleString(state.language) : value);

/** Writes a number of bytes, such as 410 MB or 1.3 GB. */
export function size(bytes) {
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["KB", 1e3];
  const maximumFractionDigits = unit === "GB" ? 2 : bytes / scale < 10 ? 1 : 0;
  return `${(bytes / scale).toLocaleString(state.language, { maximumFractionDigits })}\u00a0${unit}`;
}

export const languageName = (tag) => new Intl.DisplayNames(state.language, { type: "language" }).of(tag);

/** In a long list, Chinese and English come before the alphabet. */
export function languageChoices(tags) {
  const rank = (tag) => Number(tags.length > SHORT_LIST && !["zh", "zh-Hant", "en"].includes(tag));
  return tags
    .map((tag) => [tag, languageName(tag)])
    .sort((one, other) => rank(one[0]) - rank(other[0]) || one[1].localeCompare(other[1], state.language));
}

export const pairName = (source, target) => `${languageName(source)} → ${languageName(target)}`;

/** Rewords a message of the server, which names the languages by fields that the page does not show. */
export const withoutFields = (message = "") =>
  message
    .replace(/ (?:with|as) `(?:from|to)`(?: and `to`)?(?=[.,])/g, "")
    .replaceAll("`from` and `to`", "the two languages")
    .replaceAll("`from`", "the source language")
    .replaceAll("`to`", "the target language");

/** The server's message is in English, so in Chinese the kind of warning is explained instead. */
export const warningParts = ({ kind, message }, words) => [
  say(`${kind}Warning`) ?? kind,
  say("warningDetail", message, words),
];

/** Words the parts of index.html that name a string. */
export function wordPage() {
  document.documentElement.lang = state.language;
  document.title = say("title");
  for (const node of document.querySelectorAll("[data-say], [data-label], [data-hint]")) {
    const { say: text, label, hint } = node.dataset;
    if (text) node.textContent = say(text);
    if (hint) node.placeholder = say(hint);
    if (label) node.ariaLabel = say(label);
    if (label && node.matches(".icon")) node.title = say(label);
  }
}

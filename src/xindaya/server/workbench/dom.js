// Elements in which a string is always text.

export const byId = (id) => document.getElementById(id);

/** An attribute that is null or false is left out, and one that is a function listens: `{click() {}}`. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

/** Replaces the children. Lists are opened, and what is false or missing is left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** Makes `nodes` the children. Those that stay keep their order and are not moved, so they keep the focus. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/** For a control that moves or changes when it is used: the rest of a double-click would hit its successor. */
export const once = (click) => (event) => event.detail > 1 || click();

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  return fill(svg, use);
}

export const button = (name, label, click, style = "quiet") =>
  element("button", { type: "button", class: style, click }, name && icon(name), label);

export const iconButton = (name, label, click) =>
  element("button", { type: "button", class: "icon", "aria-label": label, title: label, click }, icon(name));

/** `choices` are pairs of a value and a label. */
export function fillSelect(select, choices, chosen) {
  fill(
    select,
    choices.map(([value, label]) => new Option(label, value, false, value === chosen)),
  );
}

export function saveAs(name, blob) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

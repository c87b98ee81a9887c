// Build the page from nodes. A string child becomes a text node, so users' text is never parsed as HTML.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
}

export const count = (number) => number.toLocaleString("en");
export const percent = (fraction) => (fraction === null ? "" : `${Math.round(100 * fraction)}%`);
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const field = (name, control) => h("label", {}, name, Object.assign(control, { ariaLabel: name }));
export const warnings = (list) => list.map((warning) => h("p.notice", {}, warning.detail));
export const failure = (error) => h("p.notice.error", { role: "alert" }, error.detail ?? error.message);

export function choice(options, value) {
  const select = h("select", {}, options.map(([key, name]) => h("option", { value: key }, name)));
  select.value = value ?? options[0][0];
  return select;
}

export function table(names, rows, textColumn) {
  const line = (cells) => h("tr", {}, cells.map((cell, i) => h(i === textColumn ? "td.text" : "td", { dir: "auto" }, cell)));
  const head = h("thead", {}, h("tr", {}, names.map((name) => h("th", {}, name))));
  return h("div.scroll", {}, h("table", {}, head, h("tbody", {}, rows.map(line))));
}

/** An event handler whose failure shows in `place`. Its button is off while it runs. */
export function guarded(place, work) {
  return async (event) => {
    event?.preventDefault();
    const button = event?.submitter ?? (event?.currentTarget?.tagName === "BUTTON" ? event.currentTarget : {});
    button.disabled = true;
    try {
      await work();
    } catch (error) {
      fill(place, failure(error));
    } finally {
      button.disabled = false;
    }
  };
}

// Everything on the page is built here, from elements and text nodes. No string is ever parsed as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== undefined && value !== null && (value !== false || name.startsWith('aria-'))) {
      element.setAttribute(name, value);
    }
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== undefined && child !== null && child !== false);
}

/** An element, from `tag.class.class`. Attributes named on* are listeners. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = fill(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Replaces the children. The focus stays with the element that has the same data-id. */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement.dataset.id : undefined;
  parent.replaceChildren(...present(children));
  if (focused !== undefined) {
    parent.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

const shown = new WeakMap();

/** As show, but it leaves the children alone if they were built from equal data. */
export function showChanged(parent, data, build) {
  const text = JSON.stringify(data);
  if (shown.get(parent) !== text) {
    shown.set(parent, text);
    show(parent, build());
  }
}

export function place(element, { x, y }) {
  element.style.transform = `translate(${x}px, ${y}px)`;
  return element;
}

/** Whether a key press belongs to a field, and so is no shortcut. */
export function isTyping(event) {
  return event.target.matches('input:not([type=range], [type=checkbox]), textarea, select');
}

export function download(name, blob) {
  const url = URL.createObjectURL(blob);
  h('a', { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Wraps a task so that one call runs at a time, and any made meanwhile become one more. */
export function coalesced(task) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) {
      return;
    }
    running = true;
    try {
      while (again) {
        again = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

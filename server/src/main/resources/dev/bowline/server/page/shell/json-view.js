import { h } from './dom.js';
import { count } from './format.js';

const OPEN_DEPTH = 3;
const OPEN_ENTRIES_MAX = 12;
const PAGE = 100;
const TEXT_MAX = 20_000;

/** A JSON value as a tree. A branch is built when it is opened, so a large payload costs nothing until then. */
export function jsonView(value) {
  return h('div.json', {}, isBranch(value) ? entries(Object.entries(value), 0) : leaf(value));
}

const isBranch = (value) => value instanceof Object && Object.keys(value).length > 0;

function leaf(value) {
  const text = typeof value === 'string' ? `"${value}"` : JSON.stringify(value);
  return h(
    typeof value === 'string' ? 'span.json-text' : 'span.json-literal',
    {},
    text.length > TEXT_MAX ? `${text.slice(0, TEXT_MAX)}… (${count(text.length - 2, 'character')})` : text,
  );
}

function entries(all, depth) {
  const more =
    all.length > PAGE &&
    h(
      'button.link',
      {
        type: 'button',
        onclick: () => more.replaceWith(...entries(all.slice(PAGE), depth)),
      },
      `${all.length - PAGE} more`,
    );
  return [...all.slice(0, PAGE).map(([name, value]) => entry(name, value, depth)), more].filter(Boolean);
}

function entry(name, value, depth) {
  const label = h('span.json-name', {}, `${name}: `);
  if (!isBranch(value)) {
    return h('div.json-leaf', {}, label, leaf(value));
  }
  const size = Object.keys(value).length;
  const children = h('div.json-children');
  const build = () => children.hasChildNodes() || children.append(...entries(Object.entries(value), depth + 1));
  const open = depth < OPEN_DEPTH && size <= OPEN_ENTRIES_MAX;
  if (open) {
    build();
  }
  return h(
    'details',
    { open, ontoggle: build },
    h('summary', {}, label, h('span.muted', {}, count(size, Array.isArray(value) ? 'item' : 'field'))),
    children,
  );
}

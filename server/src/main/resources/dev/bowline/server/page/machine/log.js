import { h, showChanged } from '../shell/dom.js';
import { count, whole } from '../shell/format.js';
import { button, empty, loading } from '../shell/widgets.js';
import { rowCells } from './row.js';

const NEAR_END_PIXELS = 200;

/** How many rows there are. The overview counts to the end of a wave, so its totals fit only the present of a whole log. */
function extent({ page, state, type, past }, isTrimmed) {
  const total = type === null ? d3.sum(Object.values(state.types)) : state.types[type];
  if (page.earlier === null) {
    return count(page.rows.length, 'tuple');
  }
  return past || isTrimmed || !total
    ? `the latest ${whole(page.rows.length)}`
    : `${whole(page.rows.length)} of ${count(total, 'tuple')}`;
}

/** The log, newest first, up to the chosen offset. Scrolling reads further back; the timeline goes anywhere. */
export function logPanel(watch) {
  const total = h('span.muted');
  const types = h('select', { 'aria-label': 'Type', onchange: () => watch.choose({ type: types.value || null }) });
  const list = h('div', { role: 'listbox', tabindex: 0, 'aria-label': 'Tuples', onkeydown: move });
  const end = h('div.log-end', {}, loading('Reading the log'));
  const scroller = h('div.scroller', { onscroll: readOn }, list, end);
  let rows = new Map();
  let filter = '';

  function readOn() {
    const { page } = watch.view;
    const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
    if (nearEnd && watch.canShowMore && page.rows.length === watch.limit && page.earlier !== null) {
      watch.showMore();
    }
  }

  function move(event) {
    const offsets = [...rows.keys()];
    const at = offsets.indexOf(watch.selection?.offset);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: offsets.length - 1 }[event.key];
    if (offsets[to] !== undefined) {
      event.preventDefault();
      watch.select({ offset: offsets[to] });
      rows.get(offsets[to]).scrollIntoView({ block: 'nearest' });
    }
  }

  function newRow(row) {
    return h(
      'div.tuple',
      { role: 'option', id: `tuple-${row.offset}`, onclick: () => watch.select({ offset: row.offset }) },
      rowCells(row),
    );
  }

  /** Rows that stay are left in place, so that the scroll position holds and a click is not lost. */
  function showRows(wanted) {
    const next = new Map(wanted.map((row) => [row.offset, rows.get(row.offset) ?? newRow(row)]));
    rows.forEach((element, offset) => next.has(offset) || element.remove());
    let after = null;
    for (const element of [...next.values()].reverse()) {
      after = element.parentNode ? element : list.insertBefore(element, after);
    }
    rows = next;
    rows.forEach((element, offset) => element.setAttribute('aria-selected', offset === watch.selection?.offset));
    list.setAttribute('aria-activedescendant', rows.get(watch.selection?.offset)?.id ?? '');
  }

  function ending({ page, key, type }) {
    if (page.earlier !== null) {
      return [
        page.gaveUpAfter && h('p.muted', {}, `The search stopped after ${whole(page.gaveUpAfter)} tuples.`),
        button(`Go back to offset ${whole(page.earlier)}`, () => watch.travel(page.earlier)),
      ];
    }
    const start =
      watch.first > 0 &&
      h('p.muted', {}, `The log starts at offset ${whole(watch.first)}. A trim has removed what was before.`);
    if (page.rows.length > 0) {
      return start;
    }
    return watch.first > 0 && watch.tuples <= watch.first
      ? empty('list', 'No tuple is left', start)
      : empty(
          'list',
          'No tuples match',
          start,
          (key !== null || type !== null) && button('Clear the filters', () => watch.choose({ key: null, type: null })),
        );
  }

  watch.onChange(() => {
    const { view } = watch;
    if (view) {
      const names = [...new Set([...Object.keys(view.state.types), watch.type])].filter((name) => name !== null);
      showChanged(types, names, () => [
        h('option', { value: '' }, 'All types'),
        names.map((name) => h('option', { value: name }, name)),
      ]);
      types.value = watch.type ?? '';
      total.textContent = extent(view, watch.first > 0);
      showRows(view.page.rows);
      showChanged(
        end,
        [
          view.page.earlier,
          view.page.gaveUpAfter,
          view.page.rows.length,
          view.key,
          view.type,
          watch.first,
          watch.tuples <= watch.first,
        ],
        () => ending(view),
      );
      const chosen = JSON.stringify([view.key, view.type, view.offset]);
      scroller.scrollTop = chosen === filter ? scroller.scrollTop : 0;
      filter = chosen;
    }
  });
  return h('section.panel.log', {}, h('header', {}, h('h2', {}, 'Log'), total, h('span.grow'), types), scroller);
}
